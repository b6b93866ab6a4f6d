package io.baton.broker;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.component.springrabbit.AllowNullBodyMessageConverter;
import org.apache.camel.component.springrabbit.DefaultMessageConverter;
import org.apache.camel.component.springrabbit.DefaultMessagePropertiesConverter;
import org.apache.camel.component.springrabbit.SpringRabbitMQConstants;
import org.apache.camel.component.springrabbit.SpringRabbitMQEndpoint;
import org.apache.camel.spi.HeaderFilterStrategy;
import org.jspecify.annotations.Nullable;

/** What a handler publishes: the producer's message, with the changes that the route has made. */
final class OnwardMessage {
  private static final int PERSISTENT = 2;

  /** The broker takes these for further routing keys, so only the route may set them. */
  private static final List<String> ROUTING_HEADERS = List.of("CC", "BCC");

  private OnwardMessage() {}

  static Envelope of(Exchange exchange, SpringRabbitMQEndpoint endpoint) {
    boolean usersOwn =
        exchange.getMessage().getBody() instanceof org.springframework.amqp.core.Message
            || hasOwnConverter(endpoint);
    Envelope message = usersOwn ? converted(exchange, endpoint) : kept(exchange, endpoint);
    Map<String, @Nullable Object> headers = new HashMap<>(message.headers());
    ROUTING_HEADERS.stream()
        .filter(name -> Headers.shownOn(exchange).isProducers(name, headers.get(name)))
        .forEach(headers::remove);
    return new Envelope(
        message.properties().builder().headers(headers).deliveryMode(PERSISTENT).build(),
        message.body());
  }

  private static boolean hasOwnConverter(SpringRabbitMQEndpoint endpoint) {
    // The option allowNullBody wraps the converter, and hides what it is.
    boolean wrapped = endpoint.getMessageConverter() instanceof AllowNullBodyMessageConverter;
    Object converter =
        wrapped ? endpoint.getComponent().getMessageConverter() : endpoint.getMessageConverter();
    return converter.getClass() != DefaultMessageConverter.class
        || (wrapped && endpoint.getEndpointUri().contains("messageConverter="))
        || endpoint.getMessagePropertiesConverter().getClass()
            != DefaultMessagePropertiesConverter.class;
  }

  /** The message as Camel would make it. */
  private static Envelope converted(Exchange exchange, SpringRabbitMQEndpoint endpoint) {
    Object body = exchange.getMessage().getBody();
    var message =
        body instanceof org.springframework.amqp.core.Message ready
            ? ready
            : endpoint
                .getMessageConverter()
                .toMessage(
                    body, endpoint.getMessagePropertiesConverter().toMessageProperties(exchange));
    return new Envelope(
        new org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter()
            .fromMessageProperties(message.getMessageProperties(), "UTF-8"),
        message.getBody());
  }

  private static Envelope kept(Exchange exchange, SpringRabbitMQEndpoint endpoint) {
    Message message = exchange.getMessage();
    if (message.getBody() == null && !endpoint.isAllowNullBody()) {
      throw new IllegalArgumentException(
          "The route has left no body to publish. Set one, or the option allowNullBody");
    }
    Headers shown = Headers.shownOn(exchange);
    Envelope original = shown.envelope();
    Envelope changed = shown.readWithIds(message);
    BasicProperties now = changed.properties();

    // The broker refuses a user_id other than the publisher's own.
    BasicProperties.Builder properties = now.builder().userId(null).clusterId(null);
    if (!Arrays.equals(changed.body(), original.body())
        && message.getHeader(Exchange.CONTENT_ENCODING) != null
        && Objects.equals(now.getContentEncoding(), original.properties().getContentEncoding())
        && !isGzip(changed.body())) {
      // The compression was that of the old body. The header's type has the charset in it.
      properties.contentEncoding(null);
      properties.contentType(message.getHeader(Exchange.CONTENT_TYPE, String.class));
    }
    if (now.getContentType() == null && message.getBody() instanceof String) {
      properties.contentType("text/plain");
    }
    applyCamelsHeaders(message, properties);
    properties.headers(headers(exchange, endpoint, changed));
    return message.getBody() instanceof String text
        ? OnwardText.encode(text, properties.build(), original.properties())
        : new Envelope(properties.build(), changed.body());
  }

  private static boolean isGzip(byte[] body) {
    return body.length >= 2 && body[0] == 0x1F && body[1] == (byte) 0x8B;
  }

  private static Map<String, @Nullable Object> headers(
      Exchange exchange, SpringRabbitMQEndpoint endpoint, Envelope changed) {
    Map<String, @Nullable Object> headers = new HashMap<>(changed.headers());
    HeaderFilterStrategy filter = endpoint.getComponent().getHeaderFilterStrategy();
    headers
        .entrySet()
        .removeIf(
            header ->
                filter.applyFilterToCamelHeaders(
                    header.getKey(), requireNonNullElse(header.getValue(), ""), exchange));
    headers.replaceAll((name, value) -> writable(value));
    return headers;
  }

  /** A route may put anything into a map or a list, and the client writes only AMQP's types. */
  private static @Nullable Object writable(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(OnwardMessage::writable).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> table = new HashMap<>();
      map.forEach((name, inner) -> table.put(String.valueOf(name), writable(inner)));
      return table;
    }
    boolean amqpType =
        value instanceof LongString
            || value instanceof Boolean
            || value instanceof byte[]
            || value instanceof Date
            || (value instanceof Number && !(value instanceof BigInteger));
    return value == null || amqpType ? value : value.toString();
  }

  /** Only a route can have set these, since a producer's are not shown to it. */
  private static void applyCamelsHeaders(Message message, BasicProperties.Builder properties) {
    Map.<String, Consumer<String>>of(
            SpringRabbitMQConstants.CONTENT_TYPE, properties::contentType,
            SpringRabbitMQConstants.CONTENT_ENCODING, properties::contentEncoding,
            SpringRabbitMQConstants.MESSAGE_ID, properties::messageId,
            SpringRabbitMQConstants.CORRELATION_ID, properties::correlationId,
            SpringRabbitMQConstants.REPLY_TO, properties::replyTo,
            SpringRabbitMQConstants.EXPIRATION, properties::expiration,
            SpringRabbitMQConstants.TYPE, properties::type,
            SpringRabbitMQConstants.APP_ID, properties::appId,
            SpringRabbitMQConstants.USER_ID, properties::userId,
            SpringRabbitMQConstants.CLUSTER_ID, properties::clusterId)
        .forEach((name, setter) -> apply(message.getHeader(name, String.class), setter));
    apply(message.getHeader(SpringRabbitMQConstants.PRIORITY, Integer.class), properties::priority);
    apply(message.getHeader(SpringRabbitMQConstants.TIMESTAMP, Date.class), properties::timestamp);
  }

  private static <T> void apply(@Nullable T value, Consumer<T> setter) {
    if (value != null) {
      setter.accept(value);
    }
  }
}
