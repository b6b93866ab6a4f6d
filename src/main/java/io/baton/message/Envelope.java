package io.baton.message;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message's AMQP properties, headers included, and its body. */
@SuppressWarnings("ArrayRecordComponent") // A body is too large to copy, and is never compared.
public record Envelope(BasicProperties properties, byte[] body) {
  /** The header that says why a message is in the dead queue. */
  public static final String REASON = "batonReason";

  public Map<String, @Nullable Object> headers() {
    return requireNonNullElse(properties.getHeaders(), Map.of());
  }

  /** Encodes the properties as AMQP 0-9-1 sends them, so that every header keeps its type. */
  public byte[] packProperties() {
    BasicProperties same = properties;
    if (properties.getHeaders() != null) {
      // The client allocates 4 KiB to write a LongString, and writes a String as the same bytes.
      Map<String, @Nullable Object> headers = new HashMap<>(headers());
      headers.replaceAll(
          (name, value) ->
              value instanceof LongString text
                      && Headers.textOrBytes(text.getBytes()) instanceof String plain
                  ? plain
                  : value);
      same = properties.builder().headers(headers).build();
    }
    try {
      return same.toFrame(0, 0).getPayload();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Envelope unpack(byte[] properties, byte[] body) {
    try {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(properties));
      in.readShort(); // This skips the class id, which the constructor does not expect.
      return new Envelope(new BasicProperties(in), body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
