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
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;

/** A call's exchange or one of its items, as Spring Messaging wants it. */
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

  private final Map<String, Object> shown;
  private final Object payload;
  private final Supplier<Envelope> envelope;
  private @Nullable MessageHeaders headers;

  ListenerMessage(Exchange exchange) {
    shown = exchange.getMessage().getHeaders();
    payload = requireNonNullElse(exchange.getMessage().getBody(), new byte[0]);
    envelope =
        () -> {
          Headers published = Headers.shownOn(exchange);
          return payload.equals(published.envelope().body())
              ? published.envelope()
              : published.read(exchange.getMessage());
        };
  }

  ListenerMessage(BatonMessage item) {
    shown = item.headers();
    payload = item.body();
    envelope = () -> Headers.envelopeOf(item);
  }

  /** The published bytes, unless a step of the user's has made something else of them. */
  @Override
  public Object getPayload() {
    return payload;
  }

  @Override
  public MessageHeaders getHeaders() {
    if (headers == null) {
      headers = new Copied(shown);
    }
    return headers;
  }

  Envelope envelope() {
    return envelope.get();
  }

  BatonMessage toBatonMessage() {
    Ids ids = Ids.of(shown);
    return new BatonMessage(
        ids.msgId(),
        ids.batchNo(),
        number(CallHeaders.POSITION),
        number(CallHeaders.EPOCH),
        (int) number(CallHeaders.ATTEMPT),
        Collections.unmodifiableMap(shown),
        envelope().body());
  }

  private long number(String header) {
    return Long.parseLong(Objects.toString(shown.get(header), "0"));
  }

  org.springframework.amqp.core.Message toAmqpMessage() {
    Envelope message = envelope();
    MessageProperties properties =
        new DefaultMessagePropertiesConverter()
            .toMessageProperties(message.properties(), null, UTF_8.name());
    properties.getHeaders().putAll(shown);
    properties.setReceivedRoutingKey(Marks.routingKey(message));
    properties.setReceivedExchange(Objects.toString(shown.get(Marks.EXCHANGE), ""));
    return new org.springframework.amqp.core.Message(message.body(), properties);
  }
}
