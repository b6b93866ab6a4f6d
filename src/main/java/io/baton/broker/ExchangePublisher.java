package io.baton.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.config.RoutingKeys;
import io.baton.config.Topic;
import io.baton.message.Envelope;
import io.baton.message.Marks;
import io.baton.message.Unreadable;
import java.io.IOException;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.stream.Stream;

/** Publishes for producers that have no AMQP client. */
public final class ExchangePublisher {
  /** Each channel waits for one confirm at a time, so this many publishes can run at once. */
  private static final int CHANNELS = 16;

  /** The broker will not take a message of this size. */
  public static final class TooLarge extends IOException {
    TooLarge(String reply) {
      super(reply);
    }
  }

  /** The last to come back is taken first, so that no more are opened than run at once. */
  private final BlockingDeque<ReopeningChannel> channels = new LinkedBlockingDeque<>();

  private final Topic topic;

  public ExchangePublisher(Broker broker, Topic topic) {
    this.topic = topic;
    Stream.generate(broker::publishes).limit(CHANNELS).forEach(channels::add);
  }

  /**
   * Marks the message with the exchange and the key under which it would be published. The caller
   * may choose among the keys that the topic is bound with.
   *
   * @param keyMatters whether the topic reads an id from the key, so that no other key will do
   * @throws Unreadable if the key matters, and the caller gave none that can be used
   */
  public Envelope address(Envelope message, boolean keyMatters) {
    String given = Marks.routingKey(message);
    boolean usable =
        !given.isEmpty()
            && given.getBytes(UTF_8).length <= 255
            && topic.boundKeys().stream().anyMatch(bound -> RoutingKeys.matches(bound, given));
    String queue = topic.settings().sourceQueue();
    if (keyMatters && queue != null) {
      throw new Unreadable(
          "The topic reads ids from the routing key, which a message that is put straight into its source queue lacks. Publish it over AMQP");
    }
    if (keyMatters && !usable && (topic.hasWildcard() || !given.isEmpty())) {
      throw new Unreadable(
          "The topic reads ids from the routing key. Send the header "
              + Marks.ROUTING_KEY
              + " with a key that matches "
              + topic.setting("routing-key"));
    }
    return Marks.published(
        message,
        exchange(),
        requireNonNullElse(queue, usable ? given : topic.routingKeys().get(0)));
  }

  private String exchange() {
    return topic.hasSourceQueue() ? "" : topic.exchange();
  }

  /**
   * Takes a message that has its {@link #address}, and returns once the broker has confirmed it.
   */
  public void publish(Envelope message) throws IOException, InterruptedException {
    // The intake marks it again, and the exchange's other queues need no marks.
    BasicProperties unmarked = Marks.published(message, "", "").properties();
    ReopeningChannel channel = channels.poll(ReopeningChannel.CONFIRM_MILLIS, MILLISECONDS);
    if (channel == null) {
      throw new IOException("The broker is slow to confirm");
    }
    try {
      channel.publish(exchange(), Marks.routingKey(message), unmarked, message.body());
    } catch (IOException e) {
      String reply = ReopeningChannel.replyText(e);
      throw reply.contains("message size") ? new TooLarge(reply) : e;
    } finally {
      channels.addFirst(channel);
    }
  }
}
