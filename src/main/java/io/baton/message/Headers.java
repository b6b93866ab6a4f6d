package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import io.baton.api.BatonMessage;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** Shows an envelope to a route as a body and headers, and reads back what the route changed. */
public final class Headers {
  /**
   * This exchange property holds all the producer's headers, even those that are kept from routes.
   */
  public static final String PRODUCER_HEADERS = "batonProducerHeaders";

  private static final String SHOWN = Headers.class.getName();
  private static final Envelope NOTHING = new Envelope(new BasicProperties(), new byte[0]);

  /** A property that routes see as a header. */
  private record Property(
      Function<BasicProperties, @Nullable Object> getter,
      BiConsumer<BasicProperties.Builder, @Nullable Object> setter) {
    static Property text(
        Function<BasicProperties, @Nullable Object> getter,
        BiConsumer<BasicProperties.Builder, @Nullable String> setter) {
      return new Property(
          getter, (builder, value) -> setter.accept(builder, Objects.toString(value, null)));
    }
  }

  /** By the names that a route sees. */
  private static final Map<String, Property> PROPERTIES =
      Map.of(
          "batonMessageId",
              Property.text(BasicProperties::getMessageId, BasicProperties.Builder::messageId),
          "batonCorrelationId",
              Property.text(
                  BasicProperties::getCorrelationId, BasicProperties.Builder::correlationId),
          "batonReplyTo",
              Property.text(BasicProperties::getReplyTo, BasicProperties.Builder::replyTo),
          "batonType", Property.text(BasicProperties::getType, BasicProperties.Builder::type),
          "batonAppId", Property.text(BasicProperties::getAppId, BasicProperties.Builder::appId),
          "batonTimestamp",
              new Property(
                  BasicProperties::getTimestamp,
                  (builder, value) -> builder.timestamp(value instanceof Date date ? date : null)));

  private final Envelope envelope;
  private final Content content;
  private final Map<String, @Nullable Object> shown = new HashMap<>();

  public Headers(Envelope envelope) {
    this.envelope = envelope;
    envelope.headers().forEach((name, value) -> shown.put(name, plain(value)));
    content = Content.of(envelope.properties());
    PROPERTIES.forEach(
        (name, property) -> {
          shown.remove(name); // A producer's header of this name is from an earlier topic.
          showProperty(name, property.getter().apply(envelope.properties()));
        });
    showProperty(Exchange.CONTENT_TYPE, content.httpType());
    showProperty(Exchange.CONTENT_ENCODING, content.httpEncoding());
  }

  private void showProperty(String name, @Nullable Object value) {
    if (value != null) {
      shown.keySet().removeIf(name::equalsIgnoreCase);
      shown.put(name, value);
    }
  }

  public void showOn(Exchange exchange) {
    Message message = exchange.getMessage();
    message.setBody(envelope.body());
    showIn(message.getHeaders());
    showProducersOn(exchange);
    exchange.setProperty(SHOWN, this);
  }

  /** Every header and shown property, also those that are kept from routes. */
  public Map<String, @Nullable Object> all() {
    return new TreeMap<>(shown);
  }

  void showIn(Map<String, @Nullable Object> headers) {
    shown.forEach(
        (name, value) -> {
          if (!steersCamel(name)) {
            headers.put(name, value);
          }
        });
  }

  /** The message that an item of a list shows. */
  public static Envelope envelopeOf(BatonMessage item) {
    Map<String, @Nullable Object> headers = new HashMap<>(item.headers());
    return new Envelope(new Headers(NOTHING).with(headers), item.body());
  }

  /** What {@link #showOn} has shown on the exchange, or else an empty message. */
  public static Headers shownOn(Exchange exchange) {
    return exchange.getProperty(SHOWN) instanceof Headers headers ? headers : new Headers(NOTHING);
  }

  public Envelope envelope() {
    return envelope;
  }

  /** Whether the producer has sent this value, under the name in any letter case. */
  public boolean isProducers(String name, @Nullable Object value) {
    return value != null && (value.equals(envelope.headers().get(name)) || wasShown(name, value));
  }

  /** The charset that content_type names, or else content_encoding, if Java knows it. */
  public static Optional<Charset> charset(BasicProperties properties) {
    return Content.of(properties).knownCharset();
  }

  public void showProducersOn(Exchange exchange) {
    exchange.setProperty(PRODUCER_HEADERS, shown);
    // Camel uses this when a step reads the body as text.
    content
        .knownCharset()
        .ifPresent(charset -> exchange.setProperty(Exchange.CHARSET_NAME, charset.name()));
  }

  /** Returns the envelope with the route's changes. All else keeps its bytes and its type. */
  public Envelope read(Message message) {
    return read(
        message,
        name ->
            name.equalsIgnoreCase(Ids.MSG_ID)
                || name.equalsIgnoreCase(Ids.BATCH_NO)
                || name.equals(Identity.SEQUENCE)
                || steersCamel(name));
  }

  /**
   * Works like {@link #read}, but keeps changes to the id headers too. Use it before Baton has set
   * them itself.
   */
  public Envelope readWithIds(Message message) {
    return read(message, Headers::steersCamel);
  }

  private Envelope read(Message message, Predicate<String> ignored) {
    Object body = message.getBody();
    byte[] bytes = body == null ? new byte[0] : message.getBody(byte[].class);
    if (bytes == null) {
      throw new Unreadable("A step in the route left a body that cannot be turned into bytes");
    }
    Map<String, @Nullable Object> changes = new HashMap<>();
    Map<String, Object> now = message.getHeaders();
    int untouched = 0;
    for (Map.Entry<String, Object> header : now.entrySet()) {
      String name = header.getKey();
      Object value = header.getValue();
      if (value != null && value.equals(shown.get(name))) {
        untouched++;
      } else if (!ignored.test(name) && !wasShown(name, value)) {
        changes.put(name, value);
      }
    }
    for (String name : untouched == shown.size() ? Set.<String>of() : shown.keySet()) {
      if (!ignored.test(name) && !now.containsKey(name)) {
        changes.put(name, null);
      }
    }
    return new Envelope(changes.isEmpty() ? envelope.properties() : with(changes), bytes);
  }

  /**
   * Camel ignores the case of header names. If two differ only in case, it may have kept the value
   * of either.
   */
  private boolean wasShown(String name, @Nullable Object value) {
    return Objects.equals(value, shown.get(name))
        || shown.entrySet().stream()
            .anyMatch(
                header ->
                    header.getKey().equalsIgnoreCase(name)
                        && Objects.equals(value, header.getValue()));
  }

  private BasicProperties with(Map<String, @Nullable Object> changes) {
    BasicProperties.Builder properties = envelope.properties().builder();
    Map<String, @Nullable Object> headers = new HashMap<>(envelope.headers());
    if (changes.keySet().stream().anyMatch(Exchange.CONTENT_ENCODING::equalsIgnoreCase)) {
      properties.contentType(content.httpType()); // It may have the charset from content_encoding.
    }
    changes.forEach(
        (name, value) -> {
          headers.remove(name);
          if (name.equalsIgnoreCase(Exchange.CONTENT_TYPE)) {
            properties.contentType(Objects.toString(value, null));
          } else if (name.equalsIgnoreCase(Exchange.CONTENT_ENCODING)) {
            properties.contentEncoding(Objects.toString(value, null));
          } else if (PROPERTIES.containsKey(name)) {
            requireNonNull(PROPERTIES.get(name)).setter().accept(properties, value);
          } else if (value != null) {
            headers.put(name, storable(value));
          }
        });
    return properties.headers(headers).build();
  }

  private static Object storable(Object value) {
    boolean amqpType =
        value instanceof Integer
            || value instanceof Long
            || value instanceof Short
            || value instanceof Byte
            || value instanceof Double
            || value instanceof Float
            || value instanceof Boolean
            || value instanceof byte[]
            || value instanceof Date
            || value instanceof Map
            || value instanceof List;
    return amqpType ? value : value.toString();
  }

  /**
   * Camel's components read their URL, query or method from such headers, so a producer must not
   * set them.
   */
  private static boolean steersCamel(String name) {
    return name.regionMatches(true, 0, "Camel", 0, 5)
        || name.regionMatches(true, 0, "org.apache.camel.", 0, 17);
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof LongString text) {
      return textOrBytes(text.getBytes());
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Headers::plain).toList();
    }
    if (value instanceof Map<?, ?> table) {
      Map<Object, @Nullable Object> copy = new HashMap<>();
      table.forEach((name, inner) -> copy.put(name, plain(inner)));
      return copy;
    }
    return value;
  }

  /** AMQP's strings are bytes. Those that are not UTF-8 stay bytes, so that none is misread. */
  public static Object textOrBytes(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.indexOf(0xFFFD) < 0 || Arrays.equals(text.getBytes(UTF_8), bytes) ? text : bytes;
  }
}
