package io.baton.lane;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What one group added to the ledger, batch by batch. */
public record Announcement(long group, List<Slice> slices) {
  public static final String TYPE = "announcement";

  /** Payloads beyond this total are left out, and their owners read them from the ledger. */
  private static final int MAX_PAYLOAD_BYTES = 1 << 20;

  private static final int MAX_ONE_PAYLOAD = 64 << 10;
  private static final String DAMAGED = "Not an announcement";

  /** The consecutive messages that a group added to one batch. */
  public record Slice(long group, String batch, List<StoredMessage> messages) {}

  public static Announcement of(long group, List<StoredMessage> stored) {
    Map<String, Slice> slices = new LinkedHashMap<>();
    long bytes = 0;
    for (StoredMessage message : stored) {
      boolean fits =
          message.bytes() <= MAX_ONE_PAYLOAD && bytes + message.bytes() <= MAX_PAYLOAD_BYTES;
      bytes += fits ? message.bytes() : 0;
      slices
          .computeIfAbsent(message.batch(), batch -> new Slice(group, batch, new ArrayList<>(2)))
          .messages()
          .add(fits ? message : message.withoutPayload());
    }
    return new Announcement(group, List.copyOf(slices.values()));
  }

  /** Returns a copy without the payloads of these batches. */
  public Announcement withoutPayloads(Predicate<String> batches) {
    return new Announcement(
        group,
        slices.stream()
            .map(
                slice ->
                    batches.test(slice.batch())
                        ? new Slice(
                            group,
                            slice.batch(),
                            slice.messages().stream().map(StoredMessage::withoutPayload).toList())
                        : slice)
            .toList());
  }

  public byte[] pack() {
    int size = Long.BYTES + Integer.BYTES;
    for (Slice slice : slices) {
      size += 16 + 3 * slice.batch().length();
      for (StoredMessage message : slice.messages()) {
        size +=
            25 + 3 * message.msgId().length() + (message.payload() == null ? 0 : message.bytes());
      }
    }
    ByteBuffer out = ByteBuffer.allocate(size).putLong(group).putInt(slices.size());
    for (Slice slice : slices) {
      put(out, slice.batch().getBytes(UTF_8));
      out.putLong(slice.messages().get(0).position()).putInt(slice.messages().size());
      for (StoredMessage message : slice.messages()) {
        put(out, message.msgId().getBytes(UTF_8));
        Payload payload = message.payload();
        out.putLong(message.group()).putInt(message.bytes()).put((byte) (payload == null ? 0 : 1));
        if (payload != null) {
          put(out, payload.properties());
          put(out, payload.body());
        }
      }
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** Throws an {@link IllegalArgumentException} if the bytes are too few. */
  public static long groupOf(byte[] packed) {
    require(packed.length >= Long.BYTES);
    return ByteBuffer.wrap(packed).getLong();
  }

  /** Throws an {@link IllegalArgumentException} unless a storer could have packed the bytes. */
  public static Announcement unpack(byte[] packed) {
    ByteBuffer in = ByteBuffer.wrap(packed);
    try {
      long group = in.getLong();
      List<Slice> slices = new ArrayList<>();
      for (int left = in.getInt(); left > 0; left--) {
        slices.add(slice(in, group));
      }
      return new Announcement(group, slices);
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException(DAMAGED, e);
    }
  }

  private static Slice slice(ByteBuffer in, long group) {
    String batch = new String(get(in), UTF_8);
    long position = in.getLong();
    List<StoredMessage> messages = new ArrayList<>(2);
    for (int count = in.getInt(); count > 0; count--) {
      String msgId = new String(get(in), UTF_8);
      long storedBy = in.getLong();
      int bytes = in.getInt();
      Payload payload = in.get() == 0 ? null : new Payload(get(in), get(in));
      // The lanes account for their memory by this size.
      require(payload == null ? bytes >= 0 : bytes == payload.bytes());
      require(Ids.areStorable(msgId, batch));
      messages.add(new StoredMessage(batch, position++, msgId, storedBy, bytes, payload));
    }
    require(!messages.isEmpty());
    return new Slice(group, batch, messages);
  }

  private static void require(boolean sound) {
    if (!sound) {
      throw new IllegalArgumentException(DAMAGED);
    }
  }

  private static void put(ByteBuffer out, byte[] bytes) {
    out.putInt(bytes.length).put(bytes);
  }

  private static byte[] get(ByteBuffer in) {
    int length = in.getInt();
    require(length >= 0 && length <= in.remaining());
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
