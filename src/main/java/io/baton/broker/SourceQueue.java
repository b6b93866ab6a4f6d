package io.baton.broker;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import io.baton.support.Deadline;
import io.baton.support.MemoryPool;
import io.baton.support.Problems;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/**
 * A queue of the user's, which Baton consumes only while nobody else does, and never changes. Every
 * method runs on its consumer's loop.
 */
public final class SourceQueue implements QueueConsumer.Preparation {
  /**
   * A quorum queue puts returned messages behind those that were returned earlier. So a feed must
   * not take fewer than the last one gave back, whatever the settings are by then.
   */
  private static final int PREFETCH = 8000;

  /** Spring AMQP cancels its consumer first, and then works off what it holds for up to 5 s. */
  private static final Duration GRACE = Duration.ofSeconds(6);

  /** The broker may still count a reader of Baton's for this long after its connection closed. */
  private static final Duration LAG = Duration.ofSeconds(1);

  /** Whether this node may read. */
  public interface Turn {
    /** It keeps a feed that it has. */
    boolean isMine();

    /** It may open a feed, since no other node can have taken over. */
    boolean isFresh();

    /** Whether a node of Baton's has read the queue before. */
    boolean isInherited();
  }

  private final String name;
  private final Topology topology;
  private final Turn turn;
  private final Problems problems;
  private final QueueConsumer consumer;
  private Deadline quiet = Deadline.now();
  private Deadline lag = Deadline.now();
  private boolean wasMine;
  private boolean warned;

  /**
   * How often in a row the broker refused an exclusive consumer although it showed none. Once can
   * be a race. Twice is a classic queue with a single active consumer, which needs no exclusion.
   */
  private int exclusiveRefusals;

  public SourceQueue(
      Broker broker, Topology topology, MemoryPool bytes, Turn turn, Problems problems) {
    this.name = requireNonNull(topology.topic().settings().sourceQueue());
    this.topology = topology;
    this.turn = turn;
    this.problems = problems;
    consumer =
        new QueueConsumer(
            broker, name, new QueueConsumer.Window(PREFETCH, bytes), this, this::isWanted);
  }

  public QueueConsumer consumer() {
    return consumer;
  }

  private boolean isWanted() {
    boolean mine = turn.isMine();
    if (mine && !wasMine && turn.isInherited()) {
      lag = Deadline.in(LAG);
    }
    wasMine = mine;
    boolean consuming = consumer.isConsuming();
    try {
      return mine && (consuming ? isAlone() : isFree() && turn.isFresh());
    } catch (IOException e) {
      if (!explains(e)) {
        LoggerFactory.getLogger(SourceQueue.class).debug("Could not look at the source queue", e);
      }
      return consuming; // A needless close would count against the delivery limit.
    } catch (InterruptedException stopping) {
      return consuming;
    }
  }

  /** A quorum queue lets a newcomer in whatever Baton has asked for, and deals messages to both. */
  private boolean isAlone() throws IOException, InterruptedException {
    lag = Deadline.in(LAG);
    if (exclusive() && topology.consumers(name) > 1) {
      lag = Deadline.now();
      sawAnother();
      return false;
    }
    return true;
  }

  private boolean isFree() throws IOException, InterruptedException {
    if (topology.consumers(name) > 0) {
      sawAnother();
      return false;
    }
    if (!quiet.passed()) {
      note(
          "Another program consumed the source queue %s until a moment ago. Baton lets it finish what it holds.");
    }
    return quiet.passed();
  }

  private void sawAnother() {
    exclusiveRefusals = 0;
    if (lag.passed()) {
      quiet = Deadline.in(GRACE);
      note("Another program consumes the source queue %s, so Baton waits. Stop its consumers.");
    }
  }

  @Override
  public void run() {
    if (!warned) {
      warned = true;
      LoggerFactory.getLogger(SourceQueue.class)
          .warn(
              "Reading {}, whose own limits apply. A lost connection, or a wait past the consumer timeout, counts against a quorum queue's delivery limit,"
                  + " which is 20 by default on RabbitMQ 4. See docs/migrating.md. topic={}",
              Text.quote(name),
              topology.topic().name());
    }
  }

  @Override
  public boolean mayConsume() {
    return turn.isFresh();
  }

  @Override
  public boolean exclusive() {
    return exclusiveRefusals < 2;
  }

  @Override
  public boolean explains(Exception failure) {
    AMQP.Channel.Close reply =
        failure instanceof IOException e ? ReopeningChannel.reply(e).orElse(null) : null;
    if (reply == null) {
      return false;
    }
    if (reply.getReplyText().contains("exclusive use")) {
      exclusiveRefusals++;
    } else if (reply.getReplyCode() == AMQP.NOT_FOUND) {
      note(
          "The source queue %s does not exist, or its broker node is down. Baton waits for it, and never declares it.");
    } else {
      problems.note(
          Problems.Kind.SOURCE_QUEUE,
          "The broker does not let Baton read the source queue: "
              + Text.oneLine(reply.getReplyText())
              + ". Check this user's rights on it.");
    }
    return true;
  }

  private void note(String sentence) {
    problems.note(Problems.Kind.SOURCE_QUEUE, sentence.formatted(Text.quote(name)));
  }
}
