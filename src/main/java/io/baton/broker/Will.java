package io.baton.broker;

import io.baton.support.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * This node's last will: a token that it holds unacknowledged. When its connection drops, the
 * broker dead-letters the token to every node.
 */
public final class Will implements AutoCloseable {
  public static final String TYPE = "will";
  public static final String PROCESS = "process";
  public static final String NUMBER = "number";

  private static final Duration ARRIVAL = Duration.ofSeconds(3);

  private final String process;
  private final QueueConsumer consumer;
  private final AtomicLong issued = new AtomicLong();
  private volatile @Nullable Delivery token;
  private volatile Deadline expected = Deadline.now();

  public Will(Broker broker, Topology topology, String process) {
    this.process = process;
    ReopeningChannel channel = broker.publishes();
    var preparation =
        new QueueConsumer.Preparation() {
          @Override
          public void run() throws IOException, InterruptedException {
            topology.ensure();
            issue(channel, topology);
          }

          /** The broker may give a new token to the last feed, before it knows that one is dead. */
          @Override
          public boolean isMissingMessage(Feed feed) {
            return !isHeld() && expected.passed();
          }

          @Override
          public void silent() throws IOException, InterruptedException {
            topology.replaceWillQueue();
          }
        };
    var window = new QueueConsumer.Window(10, null);
    consumer =
        new QueueConsumer(broker, topology.willQueue(), window, preparation, () -> true)
            .seldomChecked();
  }

  private void issue(ReopeningChannel channel, Topology topology)
      throws IOException, InterruptedException {
    Notice will = new Notice(TYPE, Map.of(PROCESS, process, NUMBER, issued.incrementAndGet()));
    try {
      channel.publish("", topology.willQueue(), will.properties(), will.body());
    } catch (IOException e) {
      if (e.getCause() instanceof TimeoutException) {
        topology.replaceWillQueue();
      }
      throw e;
    }
    expected = Deadline.in(ARRIVAL);
  }

  public void start() {
    consumer.start(
        delivery -> {
          Notice will = Notice.of(delivery.envelope());
          if (will.text(PROCESS).equals(process) && will.number(NUMBER) == issued.get()) {
            token = delivery;
          } else {
            delivery.settle();
          }
        });
  }

  /** The number of the latest token that this node has held, or 0. */
  public long number() {
    Delivery held = token;
    return held == null ? 0 : Notice.of(held.envelope()).number(NUMBER);
  }

  public boolean isHeld() {
    Delivery held = token;
    return held != null && held.feed().isOpen();
  }

  @Override
  public void close() {
    Delivery held = token;
    if (held != null) {
      held.settle();
    }
    consumer.stop();
  }
}
