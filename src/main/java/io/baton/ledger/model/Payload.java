package io.baton.ledger.model;

import io.baton.message.Envelope;
import java.util.zip.CRC32C;

/** A message as the ledger holds it. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are large: never copied, never compared.
public record Payload(byte[] properties, byte[] body) {
  public static Payload of(Envelope envelope) {
    return new Payload(envelope.packProperties(), envelope.body());
  }

  public Envelope envelope() {
    return Envelope.unpack(properties, body);
  }

  public int bytes() {
    return properties.length + body.length;
  }

  /** Tells a message sent twice from another message under the same id. */
  public static int digest(byte[] body) {
    CRC32C crc = new CRC32C();
    crc.update(body);
    return (int) crc.getValue();
  }
}
