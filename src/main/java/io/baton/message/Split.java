package io.baton.message;

import com.fasterxml.jackson.core.JsonPointer;
import com.rabbitmq.client.AMQP.BasicProperties;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts a delivery that holds several messages into its elements. */
public final class Split {
  public static final String SPRING_BATCH = "spring-batch";

  private static final String PACK_FORMAT = "springBatchFormat";

  /** Null for Spring AMQP's pack, in which four bytes with its length precede each body. */
  private final JsonBody.@Nullable Search array;

  private Split(JsonBody.@Nullable Search array) {
    this.array = array;
  }

  /** Throws a {@link KeyParser.Mistake} unless the text is one of the setting's forms. */
  public static Split parse(String text) {
    if (text.equals(SPRING_BATCH)) {
      return new Split(null);
    }
    if (!text.startsWith("json:")) {
      throw new KeyParser.Mistake(
          "It must be spring-batch, json:/pointer for an array in the body, or \"json:\" for a body that is one.");
    }
    String pointer = text.substring("json:".length());
    return new Split(
        new JsonBody.Search(
            pointer.isEmpty() ? JsonPointer.empty() : KeyParser.pointer(pointer),
            JsonBody.Want.ELEMENTS));
  }

  static boolean isPack(Envelope envelope) {
    return envelope.headers().containsKey(PACK_FORMAT);
  }

  /** Adds the array to what one pass through the body is to find. */
  Reading.Plan addTo(Reading.Plan plan) {
    return new Reading.Plan(
        Stream.concat(plan.json().stream(), Stream.ofNullable(array)).toList(), plan.xml());
  }

  /**
   * Returns the delivery itself if Spring has sent a single message, which it does not pack.
   *
   * @param marks for every element; asked once the body has been read
   */
  List<Envelope> elements(Reading delivery, Supplier<Map<String, String>> marks) {
    Envelope whole = delivery.envelope();
    if (array == null && !isPack(whole)) {
      return List.of(whole);
    }
    Content content = Content.ofBody(whole);
    List<byte[]> bodies = array == null ? unpack(whole, content) : cut(delivery, array);
    long bytes = bodies.stream().mapToLong(body -> body.length).sum();
    if (bytes + bodies.size() * Envelope.weigh(whole.properties(), 0) > Limits.BODY_BYTES) {
      throw new Unreadable(
          "With a copy of the headers each, the elements are past Baton's limit of "
              + Limits.BODY_BYTES
              + " bytes");
    }
    BasicProperties.Builder shared = whole.properties().builder();
    if (array != null) {
      shared.contentType("application/json").contentEncoding(null);
    } else if (!content.compressions().isEmpty()) {
      shared.contentEncoding(content.charset());
    }
    BasicProperties properties = shared.build();
    Map<String, String> inherited = marks.get();
    return IntStream.range(0, bodies.size())
        .mapToObj(
            index ->
                element(new Envelope(properties, bodies.get(index)), inherited, index, content))
        .toList();
  }

  private static Envelope element(
      Envelope element, Map<String, String> marks, int index, Content was) {
    return element.withHeaders(
        headers -> {
          headers.remove(PACK_FORMAT);
          headers.remove("amqp_batchSize");
          if (!was.compressions().isEmpty()) {
            headers.remove(Content.COMPRESSION);
          }
          headers.put(Marks.ELEMENT, index);
          headers.putAll(marks);
        });
  }

  private static List<byte[]> cut(Reading delivery, JsonBody.Search array) {
    List<@Nullable Object> found = delivery.json(array);
    if (found.size() == 1 && found.get(0) instanceof JsonBody.Elements elements) {
      return elements.texts();
    }
    String where = array.pointer().matches() ? "its top" : array.pointer().toString();
    throw new Unreadable(
        "The body has " + (found.isEmpty() ? "no" : "more than one") + " JSON array at " + where);
  }

  private static List<byte[]> unpack(Envelope pack, Content content) {
    String format = String.valueOf(pack.headers().get(PACK_FORMAT));
    if (!format.equals("lengthHeader4")) {
      throw new Unreadable(
          "The header " + PACK_FORMAT + " names another format than lengthHeader4");
    }
    ByteBuffer in =
        ByteBuffer.wrap(BodyText.inflated(pack.body(), content, Limits.SPLIT_BYTES + 1));
    if (in.remaining() > Limits.SPLIT_BYTES) {
      throw new Unreadable("The pack is past Baton's limit of " + Limits.SPLIT_BYTES + " bytes");
    }
    List<byte[]> bodies = new ArrayList<>();
    while (in.hasRemaining()) {
      int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
      if (length < 0 || length > in.remaining()) {
        throw new Unreadable("The pack is broken: its element " + bodies.size() + " is cut short");
      }
      byte[] body = new byte[length];
      in.get(body);
      add(bodies, body);
    }
    return bodies;
  }

  static void add(List<byte[]> elements, byte[] element) {
    if (elements.size() == Limits.SPLIT_ELEMENTS) {
      throw new Unreadable(
          "The body has more than Baton's limit of " + Limits.SPLIT_ELEMENTS + " elements");
    }
    elements.add(element);
  }
}
