package io.baton.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.LongStringHelper;
import io.baton.broker.Notice;
import io.baton.message.Envelope;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Makes a message of any bytes, in a form that survives a mutation. Lines of name=value come first,
 * then an empty line, then the body.
 */
public final class Inputs {
  private Inputs() {}

  public static List<byte[]> texts(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
  }

  public static byte[] of(String lines, byte[] body) {
    byte[] head = (lines + "\n\n").getBytes(UTF_8);
    return ByteBuffer.allocate(head.length + body.length).put(head).put(body).array();
  }

  /** The names "type" and "encoding" stand for the content's labels, and any other is a header. */
  public static Envelope message(byte[] input) {
    String[] parts = new String(input, ISO_8859_1).split("\n\n", 2);
    BasicProperties.Builder properties = new BasicProperties.Builder();
    Map<String, Object> headers = new HashMap<>();
    for (String line : parts[0].split("\n", -1)) {
      String[] pair = line.split("=", 2);
      byte[] value = pair[pair.length - 1].getBytes(ISO_8859_1);
      switch (pair[0]) {
        case "type" -> properties.contentType(shortString(value));
        case "encoding" -> properties.contentEncoding(shortString(value));
        default -> headers.put(pair[0], typed(value));
      }
    }
    return new Envelope(
        properties.headers(headers).build(),
        parts.length == 2 ? parts[1].getBytes(ISO_8859_1) : new byte[0]);
  }

  public static Notice notice(byte[] input) {
    return Notice.of(message(input));
  }

  private static String shortString(byte[] value) {
    return new String(value, 0, Math.min(value.length, 255), UTF_8);
  }

  private static Object typed(byte[] value) {
    String text = new String(value, ISO_8859_1);
    if (text.matches("-?\\d{1,18}")) {
      return Long.valueOf(text);
    }
    return text.matches("true|false")
        ? Boolean.valueOf(text)
        : LongStringHelper.asLongString(value);
  }
}
