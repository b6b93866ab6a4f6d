package io.baton.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import io.baton.message.Envelope;
import io.baton.message.Marks;
import io.baton.support.Deadline;
import io.baton.support.MemoryPool;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;

/**
 * One call's sole use of the dead queue, in which it may pass through it. AMQP cannot show a
 * message without delivering it, and a message that is given back counts against a policy's
 * delivery limit. So a pass gives nothing back. It publishes a copy of each message to the queue's
 * end, and acknowledges the original once the copy is confirmed. After a whole pass the order is as
 * before, but for messages that died meanwhile. The dead ids always give the true order.
 */
public final class DeadQueueLock implements AutoCloseable {
  /**
   * How many messages are out of the queue at once. A full queue that refuses publishes takes the
   * copies only once a fifth of it is out.
   */
  private static final int ROUND = 10_000;

  /** How many are copied before their acknowledgement, which a crash can therefore double. */
  private static final int CHUNK = 250;

  private static final int MAX_BYTES = 4 << 20;
  static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Another call, or a consumer of the user's, has the queue. */
  public static final class Busy extends IOException {
    Busy(String queue) {
      super("Another call or consumer is reading " + queue + ". Try again when it has finished.");
    }
  }

  /** Sees the queue's messages in their order, a few at a time. */
  public interface Visitor {
    /** Returns those that are to stay in the queue. */
    List<Envelope> visit(List<Envelope> messages) throws InterruptedException;

    /** The dead id that the queue's first message follows, should it have none. */
    default String idBeforeHead() {
      return "";
    }

    /** The queue has not taken these back. Returns whether they are safe elsewhere. */
    default boolean keepsInstead(List<Envelope> refused) {
      return false;
    }
  }

  private final Broker broker;
  private final DeadQueue queue;
  private final String name;
  private final Connection connection;

  /** The id of the message that a pass has seen last. */
  private String lastId = "";

  private DeadQueueLock(Broker broker, DeadQueue queue, String name)
      throws IOException, TimeoutException {
    this.broker = broker;
    this.queue = queue;
    this.name = name;
    connection = broker.connect(name + ".lock", TrafficListener.NO_OP);
  }

  static DeadQueueLock acquire(Broker broker, DeadQueue queue, String name, Duration patience)
      throws IOException, InterruptedException {
    try {
      DeadQueueLock lock = new DeadQueueLock(broker, queue, name);
      try {
        lock.awaitTurn(Deadline.in(patience));
        return lock;
      } catch (IOException | InterruptedException | RuntimeException e) {
        lock.close();
        throw e;
      }
    } catch (TimeoutException | ShutdownSignalException e) {
      throw new IOException(e);
    }
  }

  /** The lock is an exclusive queue, which the broker deletes with its connection. */
  private void awaitTurn(Deadline deadline) throws IOException, InterruptedException {
    Channel channel = connection.createChannel();
    while (!deadline.passed()) {
      try {
        channel.queueDeclare(name + ".lock", false, true, true, null);
        return;
      } catch (IOException e) {
        if (!ReopeningChannel.replied(e, AMQP.RESOURCE_LOCKED)) {
          throw e;
        }
        channel = connection.createChannel();
      }
      Thread.sleep(50);
    }
    throw new Busy(name);
  }

  /** Returns the queue's length, once no consumer holds a part of it. */
  private long awaitNoConsumer() throws IOException, InterruptedException {
    Deadline deadline = Deadline.in(PATIENCE);
    for (Topology.Depth depth = queue.depth(); !deadline.passed(); depth = queue.depth()) {
      if (depth.consumers() == 0) {
        return depth.messages();
      }
      Thread.sleep(50);
    }
    throw new Busy(name);
  }

  /** Shows the visitor each message that the queue has now, with a dead id if it had none. */
  public void pass(Visitor visitor) throws IOException, InterruptedException {
    long total = awaitNoConsumer();
    if (total == 0) {
      return;
    }
    broker.requireNoAlarm();
    lastId = visitor.idBeforeHead();
    try {
      Feed feed = new Feed(broker, name, MemoryPool.of(MAX_BYTES));
      queue.passMarks.incrementAndGet();
      try {
        for (long left = total; left > 0; left -= ROUND) {
          round(feed, (int) Math.min(left, ROUND), visitor);
        }
        feed.channel().basicQos(1); // Its answer shows that the last acknowledgement has arrived.
      } finally {
        queue.passMarks.incrementAndGet();
        feed.close();
      }
    } catch (TimeoutException | ShutdownSignalException e) {
      throw new IOException(e);
    }
  }

  /**
   * Nothing is acknowledged until all have arrived and the consumer has ended. It would get more.
   */
  private void round(Feed feed, int count, Visitor visitor)
      throws IOException, InterruptedException {
    BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
    String consumer = feed.consume(name, count, false, arrived::add);
    boolean cancelled = false;
    for (int left = count; left > 0; ) {
      Delivery first = arrived.poll(PATIENCE.toMillis(), MILLISECONDS);
      if (first == null || !feed.isOpen()) {
        throw new IOException("The dead queue stopped delivering");
      }
      List<Delivery> some = new ArrayList<>(List.of(first));
      arrived.drainTo(some, CHUNK - 1);
      List<Envelope> staying = visitor.visit(some.stream().map(this::named).toList());
      try {
        queue.put(staying);
      } catch (IOException e) {
        if (!visitor.keepsInstead(staying)) {
          throw e;
        }
      }
      feed.release(some.stream().mapToLong(Delivery::bytes).sum());
      left -= some.size();
      if (!cancelled && arrived.size() == left) {
        feed.channel().basicCancel(consumer);
        cancelled = true;
      }
      if (cancelled) {
        feed.channel().basicAck(some.get(some.size() - 1).tag(), true);
      }
    }
  }

  /** The broker's own dead letters have no id, and neither have those of release 0.1. */
  private Envelope named(Delivery delivery) {
    String id = delivery.envelope().deadId();
    lastId = DeadIds.isValid(id) ? id : DeadIds.behind(lastId);
    return DeadQueue.withId(Marks.deadLettered(delivery.envelope(), queue.intake()), lastId);
  }

  @Override
  public void close() {
    broker.abort(connection);
  }
}
