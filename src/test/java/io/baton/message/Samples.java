package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.AbstractStringAssert;

/** Messages as the AMQP client delivers them: their properties have been over the wire. */
final class Samples {
  static final String JSON = "application/json";
  static final Identity DEFAULTS =
      new Identity("baton.topics.t.", new Identity.Spelling(null, null, null, null, null));

  private Samples() {}

  static BasicProperties.Builder properties() {
    return new BasicProperties.Builder();
  }

  /** Names and values in turn. */
  static BasicProperties.Builder headers(Object... pairs) {
    Map<String, Object> table = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      table.put((String) pairs[i], pairs[i + 1]);
    }
    return properties().headers(table);
  }

  static Envelope message(BasicProperties.Builder properties, byte[] body) {
    return Envelope.unpack(new Envelope(properties.build(), body).packProperties(), body);
  }

  static Envelope message(BasicProperties.Builder properties, String body) {
    return message(properties, body.getBytes(UTF_8));
  }

  static Envelope json(String body) {
    return message(properties().contentType(JSON), body);
  }

  /** Finds this key's value as the batchNo. Null if it has none. */
  static String valueOf(String key, Envelope envelope) {
    return batchedBy(key).of(envelope).ids().batchNo();
  }

  static Identity batchedBy(String key) {
    return new Identity("t.", new Identity.Spelling(Identity.GENERATE, key, null, null, null));
  }

  static Ids ids(Envelope envelope) {
    return DEFAULTS.of(envelope).ids();
  }

  static AbstractStringAssert<?> assertReason(Envelope envelope) {
    return assertReason(DEFAULTS, envelope);
  }

  static AbstractStringAssert<?> assertReason(Identity identity, Envelope envelope) {
    return assertThatThrownBy(() -> identity.of(envelope)).isInstanceOf(Unreadable.class).message();
  }

  static byte[] gzip(byte[] body) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
