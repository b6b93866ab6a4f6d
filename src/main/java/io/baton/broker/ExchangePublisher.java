package io.baton.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
import io.baton.config.Topic;
import io.baton.message.Envelope;
import java.io.IOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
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

  private final BlockingQueue<ReopeningChannel> channels = new ArrayBlockingQueue<>(CHANNELS);
  private final Topic topic;

  public ExchangePublisher(Broker broker, Topic topic) {
    this.topic = topic;
    Stream.generate(broker::publishes).limit(CHANNELS).forEach(channels::add);
  }

  /** Publishes to the topic's exchange, and returns once the broker has confirmed the message. */
  public void publish(Envelope message) throws IOException, InterruptedException {
    ReopeningChannel channel = channels.poll(ReopeningChannel.CONFIRM_MILLIS, MILLISECONDS);
    if (channel == null) {
      throw new IOException("The broker is slow to confirm");
    }
    try {
      channel.publish(
          topic.exchange(), topic.routingKeys().get(0), message.properties(), message.body());
    } catch (IOException e) {
      String reply = ReopeningChannel.reply(e).map(AMQP.Channel.Close::getReplyText).orElse("");
      throw reply.contains("message size") ? new TooLarge(reply) : e;
    } finally {
      channels.add(channel);
    }
  }
}
