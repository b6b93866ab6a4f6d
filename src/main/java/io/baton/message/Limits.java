package io.baton.message;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How large and how deep a message may be. */
public final class Limits {
  /** This is twice what RabbitMQ 4 takes by default. */
  public static final int BODY_BYTES = 32 << 20;

  /** Inflated bytes are read and dropped, so this bounds time and not memory. */
  static final int INFLATED_BYTES = 64 << 20;

  static final int JSON_DEPTH = 500;
  static final int HEADER_DEPTH = 32;

  /** Of a string that is read as an id or digested. */
  static final int JSON_STRING_CHARACTERS = 1 << 20;

  /** An object's members are sorted, so their digests are all held at once. */
  static final int DIGESTED_VALUES = 100_000;

  // XPath needs a tree. One of this size takes about 40 MB.
  static final int XML_CHARACTERS = 4 << 20;
  static final int XML_NODES = 100_000;
  static final int XML_ATTRIBUTES = 1000;
  static final int XML_DEPTH = 100;

  // A split holds the inflated body and all its elements at once.
  static final int SPLIT_BYTES = 16 << 20;
  static final int SPLIT_ELEMENTS = 10_000;

  private Limits() {}

  /**
   * Checks the body's size and the headers' depth. Call it before any other code walks the headers,
   * which could overflow the stack.
   *
   * @throws Unreadable if the message is past a limit
   */
  public static void check(Envelope envelope) {
    if (envelope.body().length > BODY_BYTES) {
      throw new Unreadable(
          "The body has "
              + envelope.body().length
              + " bytes, and Baton's limit is "
              + BODY_BYTES
              + "; send a reference to it");
    }
    checkDepth(envelope.headers(), 0);
  }

  private static void checkDepth(@Nullable Object value, int depth) {
    Collection<?> inner =
        value instanceof Map<?, ?> table
            ? table.values()
            : value instanceof List<?> list ? list : null;
    if (inner != null) {
      if (depth > HEADER_DEPTH) {
        throw new Unreadable(
            "A header is nested deeper than Baton's limit of " + HEADER_DEPTH + " levels");
      }
      inner.forEach(item -> checkDepth(item, depth + 1));
    }
  }
}
