package io.baton.forms;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Parts of messages. */
final class Messages {
  private Messages() {}

  static BasicProperties.Builder withHeaders(Map<String, ?> headers) {
    return new BasicProperties.Builder().deliveryMode(2).headers(new HashMap<>(headers));
  }

  static BasicProperties.Builder ids(String msgId, String batchNo) {
    return withHeaders(Map.of("msgID", msgId, "batchNo", batchNo));
  }

  static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  static byte[] gzip(byte[] plain) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(plain);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }
}
