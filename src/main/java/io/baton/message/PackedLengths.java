package io.baton.message;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * Checks the lengths in packed AMQP properties. The RabbitMQ client allocates whatever a header's
 * length says before it reads, so one damaged byte could use up the heap.
 */
final class PackedLengths {
  /** The class id, the weight and the body's size come before the flags. */
  private static final int FLAGS_AT = 12;

  private static final int CONTENT_TYPE = 1 << 15;
  private static final int CONTENT_ENCODING = 1 << 14;
  private static final int HEADERS = 1 << 13;

  private PackedLengths() {}

  /** Throws unless each header lies within what holds it. No other property has over 255 bytes. */
  static void check(byte[] properties) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(properties);
    try {
      skip(in, FLAGS_AT);
      int flags = in.getShort();
      for (int i = Integer.bitCount(flags & (CONTENT_TYPE | CONTENT_ENCODING)); i > 0; i--) {
        skipShortString(in);
      }
      if ((flags & HEADERS) != 0) {
        skipEntries(in, true);
      }
    } catch (BufferUnderflowException e) {
      throw new IOException("The stored properties are cut short", e);
    }
  }

  /** A table's entries have names, and an array's have none. */
  private static void skipEntries(ByteBuffer in, boolean named) throws IOException {
    int length = in.getInt();
    skip(in, length);
    ByteBuffer entries = in.slice(in.position() - length, length);
    while (entries.hasRemaining()) {
      if (named) {
        skipShortString(entries);
      }
      byte type = entries.get();
      switch (type) {
        case 'F', 'A' -> skipEntries(entries, type == 'F');
        case 'S', 'x' -> skip(entries, entries.getInt());
        case 'V' -> {}
        case 't', 'b', 'B' -> skip(entries, 1);
        case 's', 'u' -> skip(entries, 2);
        case 'I', 'i', 'f' -> skip(entries, 4);
        case 'D' -> skip(entries, 5);
        case 'l', 'd', 'T' -> skip(entries, 8);
        default -> throw new IOException("A stored header has the unknown type " + type);
      }
    }
  }

  private static void skipShortString(ByteBuffer in) {
    skip(in, Byte.toUnsignedInt(in.get()));
  }

  private static void skip(ByteBuffer in, int bytes) {
    if (bytes < 0 || bytes > in.remaining()) {
      throw new BufferUnderflowException();
    }
    in.position(in.position() + bytes);
  }
}
