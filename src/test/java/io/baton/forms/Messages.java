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
public final class Messages {
  private Messages() {}

  public static BasicProperties.Builder withHeaders(Map<String, ?> headers) {
    return new BasicProperties.Builder().deliveryMode(2).headers(new HashMap<>(headers));
  }

  public static BasicProperties.Builder ids(String msgId, String batchNo) {
    return withHeaders(Map.of("msgID", msgId, "batchNo", batchNo));
  }

  public static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  public static byte[] gzip(byte[] plain) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(plain);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }

  /** A text with so many MiB of one letter in its middle, which is never held in memory. */
  public static byte[] gzipPadded(String start, int mebibytes, String end) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    byte[] mebibyte = utf8("a".repeat(1 << 20));
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(utf8(start));
      for (int i = 0; i < mebibytes; i++) {
        out.write(mebibyte);
      }
      out.write(utf8(end));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }
}
