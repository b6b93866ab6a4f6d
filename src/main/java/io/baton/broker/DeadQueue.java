package io.baton.broker;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import io.baton.message.Envelope;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where messages go that Baton cannot take or has given up on. */
public final class DeadQueue {
  /** With the producer's headers, a frame can be too large to hold one more. */
  private static final int MAX_PROPERTIES_BYTES = 120_000;

  private final ReopeningChannel channel;
  private final String queue;
  private final String topic;

  public DeadQueue(Broker broker, Topology topology) {
    this.channel = broker.publishes();
    this.queue = topology.dead();
    this.topic = topology.topic().name();
  }

  public String topic() {
    return topic;
  }

  /** Returns once the queue has confirmed it. */
  public void put(Envelope message, String reason) throws IOException, InterruptedException {
    Map<String, @Nullable Object> headers = new HashMap<>(message.headers());
    headers.put(Envelope.REASON, reason);
    for (String routing : List.of("CC", "BCC")) { // The broker would copy it to these queues.
      if (headers.containsKey(routing)) {
        headers.put("batonOriginal" + routing, headers.remove(routing));
      }
    }
    BasicProperties properties = copyable(message.properties()).headers(headers).build();
    if (!fits(properties)) {
      properties =
          new BasicProperties.Builder().deliveryMode(2).headers(smallOnes(headers, reason)).build();
    }
    channel.publish("", queue, properties, message.body());
  }

  /** Leaves out the properties that would make a copy expire, overtake or be refused. */
  static BasicProperties.Builder copyable(BasicProperties properties) {
    return properties.builder().expiration(null).priority(null).userId(null).deliveryMode(2);
  }

  private static boolean fits(BasicProperties properties) {
    try {
      return new Envelope(properties, new byte[0]).packProperties().length <= MAX_PROPERTIES_BYTES;
    } catch (IllegalArgumentException | StackOverflowError e) {
      return false;
    }
  }

  private static Map<String, @Nullable Object> smallOnes(
      Map<String, @Nullable Object> headers, String reason) {
    Map<String, @Nullable Object> kept = new HashMap<>();
    headers.forEach(
        (name, value) -> {
          boolean small =
              value instanceof Number
                  || (value instanceof LongString text && text.length() <= 1024);
          if (small && name.length() <= 64 && kept.size() < 64) {
            kept.put(name, value);
          }
        });
    kept.put(Envelope.REASON, reason + ". Its properties and large headers could not be copied");
    return kept;
  }
}
