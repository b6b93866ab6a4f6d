package io.baton.message;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A message's AMQP properties, headers included, and its body. */
@SuppressWarnings("ArrayRecordComponent") // A body is too large to copy, and is never compared.
public record Envelope(BasicProperties properties, byte[] body) {
  /** The header that says why a message is in the dead queue. */
  public static final String REASON = "batonReason";

  /** The header that tells a message in the dead queue from every other there. */
  public static final String DEAD_ID = "batonDeadID";

  /** What a header or an item of one takes in memory, beside its name and its value. */
  private static final int ENTRY_BYTES = 64;

  /** Empty unless the message has been through the dead queue. */
  public String deadId() {
    return Objects.toString(headers().get(DEAD_ID), "");
  }

  /** About how much memory a message with these properties and a body of this size takes. */
  public static long weigh(BasicProperties properties, long bodyBytes) {
    return bodyBytes + weigh(properties.getHeaders(), 0);
  }

  /** What is nested too deep to walk counts as a whole frame, which is the most that it can be. */
  private static long weigh(@Nullable Object value, int depth) {
    long bytes = 0;
    if (depth > Limits.HEADER_DEPTH + 1) {
      bytes = 128 << 10;
    } else if (value instanceof Map<?, ?> table) {
      for (Map.Entry<?, ?> entry : table.entrySet()) {
        bytes +=
            ENTRY_BYTES
                + String.valueOf(entry.getKey()).length()
                + weigh(entry.getValue(), depth + 1);
      }
    } else if (value instanceof List<?> list) {
      for (Object item : list) {
        bytes += ENTRY_BYTES + weigh(item, depth + 1);
      }
    } else if (value instanceof LongString text) {
      bytes = text.length();
    } else if (value instanceof byte[] raw) {
      bytes = raw.length;
    }
    return bytes;
  }

  public Map<String, @Nullable Object> headers() {
    return requireNonNullElse(properties.getHeaders(), Map.of());
  }

  /** Returns a copy whose headers have been edited. */
  public Envelope withHeaders(Consumer<Map<String, @Nullable Object>> edit) {
    Map<String, @Nullable Object> headers = new HashMap<>(headers());
    edit.accept(headers);
    return new Envelope(properties.builder().headers(headers).build(), body);
  }

  /**
   * The body as text, inflated and in its charset.
   *
   * @throws Unreadable if it is no text, or too large
   */
  public String text() {
    return BodyText.read(
        body, Content.ofBody(this), text -> text.whole(Limits.SPLIT_BYTES, "a filter"));
  }

  /** Makes something of a body's text. */
  public interface TextUse<T> {
    T on(Reader text) throws IOException;
  }

  /**
   * Opens the body as text, inflated and in its charset.
   *
   * @throws Unreadable if it is no text, or inflates too far
   */
  public <T> T read(TextUse<T> use) {
    return BodyText.read(body, Content.ofBody(this), text -> use.on(text.reader()));
  }

  /**
   * Encodes the properties as AMQP 0-9-1 sends them, so that every header keeps its type.
   *
   * @throws IllegalArgumentException if one does not fit, such as a name of over 255 bytes
   */
  public byte[] packProperties() {
    Envelope same =
        properties.getHeaders() == null
            ? this
            : withHeaders(headers -> headers.replaceAll((name, value) -> cheapToWrite(value)));
    try {
      return same.properties.toFrame(0, 0).getPayload();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The client allocates 4 KiB to write a LongString, and writes a String as the same bytes. */
  private static @Nullable Object cheapToWrite(@Nullable Object value) {
    return value instanceof LongString text
            && Headers.textOrBytes(text.getBytes()) instanceof String plain
        ? plain
        : value;
  }

  /** Throws an {@link UncheckedIOException} if the properties are damaged. */
  public static Envelope unpack(byte[] properties, byte[] body) {
    try {
      PackedLengths.check(properties);
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(properties));
      in.readShort(); // This skips the class id, which the constructor does not expect.
      return new Envelope(new BasicProperties(in), body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
