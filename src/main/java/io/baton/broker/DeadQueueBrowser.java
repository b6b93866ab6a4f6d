package io.baton.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import io.baton.message.Envelope;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works on the dead queue. AMQP cannot look at a message without taking it, so a visit takes them
 * unacknowledged on a {@link Feed}, whose end returns them in their order. Those taken by basic.get
 * would come back shuffled. One visit at a time, on any node: two would each see a part, and return
 * them mixed.
 */
public final class DeadQueueBrowser {
  /**
   * Every visit takes this many, however few it reads. A quorum queue puts returned messages behind
   * those that were returned before, so a shallow visit after a deep one would rotate the head.
   */
  public static final int MAX_DEPTH = 10_000;

  private static final int MAX_BYTES = 4 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** What a visit saw, and how many messages the queue held. */
  public record Seen<T>(List<T> items, long total) {}

  /** Another visit, or a consumer of the user's, has the queue. */
  public static final class Busy extends IOException {
    Busy(String queue) {
      super("Another call or consumer is reading " + queue + ". Try again when it has finished.");
    }
  }

  private interface Visit<T> {
    T on(Cursor cursor, long total) throws IOException, InterruptedException;
  }

  private final Broker broker;
  private final Topology topology;
  private final ReopeningChannel publishes;

  public DeadQueueBrowser(Broker broker, Topology topology) {
    this.broker = broker;
    this.topology = topology;
    this.publishes = broker.publishes();
  }

  /** Keeps only the views, since bodies can be large. */
  public <T> Seen<T> list(int skip, int limit, Function<Envelope, T> view)
      throws IOException, InterruptedException {
    return visit(
        (cursor, total) -> {
          List<T> items = new ArrayList<>();
          long end = Math.min(total, Math.min(MAX_DEPTH, skip + limit));
          for (int i = 0; i < end; i++) {
            Envelope message = cursor.next().envelope();
            if (i >= skip) {
              items.add(view.apply(message));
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
        (cursor, total) -> {
          int moved = 0;
          try {
            for (long i = 0; i < total && i - moved < MAX_DEPTH; i++) {
              Delivery delivery = cursor.next();
              Envelope message = delivery.envelope();
              if (chosen.test(message)) {
                publishes.publish("", topology.intake(), revived(message), message.body());
                delivery.feed().acknowledge(delivery.tag(), false);
                moved++;
              }
            }
          } catch (IOException e) {
            // The cause is not attached, since the operator would then be shown nothing else.
            throw new IOException(Text.cause(e) + ". Redriven until then: " + moved);
          }
          return moved;
        });
  }

  /** Baton's own reason, or the broker's for a message that expired or overflowed. */
  public static String reason(Envelope message) {
    Object reason = message.headers().get(Envelope.REASON);
    if (reason != null) {
      return reason.toString();
    }
    Object death = message.headers().get("x-first-death-reason");
    return death == null ? "No reason was given" : "Dead-lettered by the broker: " + death;
  }

  private static BasicProperties revived(Envelope message) {
    Map<String, @Nullable Object> headers = new HashMap<>(message.headers());
    headers.keySet().removeIf(name -> name.matches("x-(death|(first|last)-death-.*)|B?CC"));
    return DeadQueue.copyable(message.properties()).headers(headers).build();
  }

  private synchronized <T> T visit(Visit<T> visit) throws IOException, InterruptedException {
    try {
      Connection lock = broker.connect(topology.dead() + ".lock", TrafficListener.NO_OP);
      try {
        long total = awaitTurn(lock);
        try (Cursor cursor = new Cursor(new Feed(broker, topology.dead(), MAX_BYTES))) {
          cursor.open(topology.dead());
          return visit.on(cursor, total);
        }
      } finally {
        Broker.abort(lock);
      }
    } catch (TimeoutException | ShutdownSignalException e) {
      throw new IOException(e);
    }
  }

  /** Returns the queue's length, once the last visit's messages are back in it. */
  private long awaitTurn(Connection lock) throws IOException, InterruptedException {
    Deadline deadline = Deadline.in(PATIENCE);
    Channel channel = lock.createChannel();
    while (!deadline.passed()) {
      try {
        channel.queueDeclare(topology.dead() + ".lock", false, true, true, null);
        AMQP.Queue.DeclareOk queue = channel.queueDeclarePassive(topology.dead());
        if (queue.getConsumerCount() == 0) {
          return queue.getMessageCount();
        }
      } catch (IOException e) {
        if (!ReopeningChannel.replied(e, AMQP.RESOURCE_LOCKED)) {
          throw e;
        }
        channel = lock.createChannel();
      }
      Thread.sleep(50);
    }
    throw new Busy(topology.dead());
  }

  /** A feed's deliveries, one at a time. */
  private static final class Cursor implements AutoCloseable {
    private final BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
    private final Feed feed;
    private int bytesInHand;

    Cursor(Feed feed) {
      this.feed = feed;
    }

    void open(String queue) throws IOException {
      feed.consume(queue, MAX_DEPTH, arrived::add, () -> {});
    }

    Delivery next() throws IOException, InterruptedException {
      feed.release(bytesInHand);
      Delivery delivery = arrived.poll(PATIENCE.toMillis(), MILLISECONDS);
      if (delivery == null || !feed.isOpen()) {
        throw new IOException("The dead queue stopped delivering");
      }
      bytesInHand = delivery.bytes();
      return delivery;
    }

    @Override
    public void close() {
      feed.close();
    }
  }
}
