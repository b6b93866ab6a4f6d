package io.baton.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import io.baton.message.Envelope;
import io.baton.support.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works on the dead queue. AMQP cannot look at a message without taking it, so a visit takes them
 * unacknowledged and closes its channel, which returns them to the head in their order. One visit
 * at a time, on any node: two would each see a part, and return them mixed.
 */
public final class DeadDesk {
  /** A visit holds at most this many, since each is a round trip. */
  public static final int MAX_DEPTH = 100_000;

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** What a visit saw, and how many messages the queue held. */
  public record Seen<T>(List<T> items, long total) {}

  private interface Visit<T> {
    T on(Channel channel, long total) throws IOException, InterruptedException;
  }

  private final Broker broker;
  private final Topology topology;
  private final Link link;

  public DeadDesk(Broker broker, Topology topology) {
    this.broker = broker;
    this.topology = topology;
    this.link = broker.publishes();
  }

  /** Keeps only the views, since bodies can be large. */
  public <T> Seen<T> list(int skip, int limit, Function<Envelope, T> view)
      throws IOException, InterruptedException {
    return visit(
        (channel, total) -> {
          List<T> items = new ArrayList<>();
          GetResponse taken;
          for (int i = 0;
              i < skip + limit && (taken = channel.basicGet(topology.dead(), false)) != null;
              i++) {
            if (i >= skip) {
              items.add(view.apply(envelope(taken)));
            }
          }
          return new Seen<>(items, total);
        });
  }

  /**
   * Moves the chosen messages to the intake, in order, and returns their number. They go past the
   * exchange, whose other queues have had them already. Any that come back are not taken again.
   */
  public int redrive(Predicate<Envelope> chosen) throws IOException, InterruptedException {
    return visit(
        (channel, total) -> {
          int moved = 0;
          GetResponse taken;
          for (int i = 0;
              i < total
                  && i - moved < MAX_DEPTH
                  && (taken = channel.basicGet(topology.dead(), false)) != null;
              i++) {
            Envelope message = envelope(taken);
            if (chosen.test(message)) {
              link.publish("", topology.intake(), revived(message), message.body());
              channel.basicAck(taken.getEnvelope().getDeliveryTag(), false);
              moved++;
            }
          }
          return moved;
        });
  }

  private static Envelope envelope(GetResponse taken) {
    return new Envelope(Feed.asPublished(taken.getProps()), taken.getBody());
  }

  /** Baton's own reason, or the broker's for a message that expired or overflowed. */
  public static String reason(Envelope message) {
    Object reason = message.headers().get(Envelope.REASON);
    return reason != null
        ? reason.toString()
        : "Dead-lettered by the broker: " + message.headers().get("x-first-death-reason");
  }

  private static BasicProperties revived(Envelope message) {
    Map<String, @Nullable Object> headers = new HashMap<>(message.headers());
    headers.keySet().removeIf(name -> name.matches("x-(death|(first|last)-death-.*)|B?CC"));
    return DeadQueue.copyable(message.properties()).headers(headers).build();
  }

  private synchronized <T> T visit(Visit<T> visit) throws IOException, InterruptedException {
    try {
      Connection connection = broker.connect(topology.dead(), TrafficListener.NO_OP);
      try {
        Channel channel = lock(connection);
        T result = visit.on(channel, channel.messageCount(topology.dead()));
        channel.close(); // Before the lock goes with the connection.
        return result;
      } finally {
        Broker.abort(connection);
      }
    } catch (TimeoutException | ShutdownSignalException e) {
      throw new IOException(e);
    }
  }

  private Channel lock(Connection connection) throws IOException, InterruptedException {
    Deadline deadline = Deadline.in(PATIENCE);
    while (true) {
      Channel channel = connection.createChannel();
      try {
        channel.queueDeclare(topology.dead() + ".lock", false, true, true, null);
        return channel;
      } catch (IOException e) {
        if (!Link.replied(e, AMQP.RESOURCE_LOCKED) || deadline.passed()) {
          throw e;
        }
        Thread.sleep(100);
      }
    }
  }
}
