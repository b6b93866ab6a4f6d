package io.baton.boot.listener;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.baton.api.BatonMessage;
import io.baton.message.CallHeaders;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Ids;
import io.baton.message.Marks;
import java.util.Collections;
import java.util.Map;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;

/** A call's exchange, as Spring Messaging wants it. The headers are copied only when asked for. */
final class ListenerMessage implements Message<Object> {
  /** The headers that a Rabbit listener knows, each with Baton's name for it. */
  static final Map<String, String> AMQP_NAMES =
      Map.of(
          AmqpHeaders.RECEIVED_ROUTING_KEY, Marks.ROUTING_KEY,
          AmqpHeaders.RECEIVED_EXCHANGE, Marks.EXCHANGE,
          AmqpHeaders.MESSAGE_ID, "batonMessageId",
          AmqpHeaders.CORRELATION_ID, "batonCorrelationId",
          AmqpHeaders.REPLY_TO, "batonReplyTo",
          AmqpHeaders.TYPE, "batonType",
          AmqpHeaders.APP_ID, "batonAppId",
          AmqpHeaders.TIMESTAMP, "batonTimestamp",
          AmqpHeaders.CONTENT_TYPE, Exchange.CONTENT_TYPE,
          AmqpHeaders.CONTENT_ENCODING, "Content-Encoding");

  /** Spring's own would put values of its own in place of a producer's id and timestamp. */
  private static final class Copied extends MessageHeaders {
    Copied(Map<String, Object> headers) {
      super(null, ID_VALUE_NONE, -1L);
      Map<String, Object> copy = getRawHeaders();
      copy.putAll(headers);
      AMQP_NAMES.forEach((name, ours) -> copy.computeIfAbsent(name, absent -> copy.get(ours)));
    }
  }

  private final Exchange exchange;
  private @Nullable MessageHeaders headers;

  ListenerMessage(Exchange exchange) {
    this.exchange = exchange;
  }

  /** The published bytes, unless a step of the user's has made something else of them. */
  @Override
  public Object getPayload() {
    return requireNonNullElse(exchange.getMessage().getBody(), new byte[0]);
  }

  @Override
  public MessageHeaders getHeaders() {
    if (headers == null) {
      headers = new Copied(exchange.getMessage().getHeaders());
    }
    return headers;
  }

  Envelope envelope() {
    Headers shown = Headers.shownOn(exchange);
    return getPayload().equals(shown.envelope().body())
        ? shown.envelope()
        : shown.read(exchange.getMessage());
  }

  BatonMessage toBatonMessage() {
    org.apache.camel.Message message = exchange.getMessage();
    Ids ids = Ids.of(message);
    return new BatonMessage(
        ids.msgId(),
        ids.batchNo(),
        message.getHeader(CallHeaders.POSITION, long.class),
        message.getHeader(CallHeaders.EPOCH, long.class),
        message.getHeader(CallHeaders.ATTEMPT, int.class),
        Collections.unmodifiableMap(message.getHeaders()),
        envelope().body());
  }

  org.springframework.amqp.core.Message toAmqpMessage() {
    Envelope envelope = envelope();
    MessageProperties properties =
        new DefaultMessagePropertiesConverter()
            .toMessageProperties(envelope.properties(), null, UTF_8.name());
    properties.getHeaders().putAll(exchange.getMessage().getHeaders());
    properties.setReceivedRoutingKey(Marks.routingKey(envelope));
    properties.setReceivedExchange(
        exchange.getMessage().getHeader(Marks.EXCHANGE, "", String.class));
    return new org.springframework.amqp.core.Message(envelope.body(), properties);
  }
}
