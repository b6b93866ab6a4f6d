package io.baton.broker;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.message.Envelope;
import java.util.Map;
import java.util.Objects;

/** A message from one node to all nodes of a topic. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Notice(String type, Map<String, Object> fields, byte[] body) {
  /** The header in which a route finds the type. */
  public static final String TYPE = "batonNotice";

  public Notice(String type, Map<String, Object> fields) {
    this(type, fields, new byte[0]);
  }

  public static Notice of(Envelope envelope) {
    BasicProperties properties = envelope.properties();
    return new Notice(
        requireNonNullElse(properties.getType(), ""),
        requireNonNullElse(properties.getHeaders(), Map.of()),
        envelope.body());
  }

  BasicProperties properties() {
    return new BasicProperties.Builder().type(type).headers(fields).deliveryMode(2).build();
  }

  public String text(String field) {
    return Objects.toString(fields.get(field), "");
  }

  public long number(String field) {
    return fields.get(field) instanceof Number number ? number.longValue() : 0;
  }

  public boolean flag(String field) {
    return fields.get(field) instanceof Boolean set && set;
  }
}
