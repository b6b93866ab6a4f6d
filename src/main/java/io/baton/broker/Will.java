package io.baton.broker;

import java.util.Map;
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

  private final String process;
  private final Subscription subscription;
  private final AtomicLong issued = new AtomicLong();
  private volatile @Nullable Delivery token;

  public Will(Broker broker, Topology topology, String process) {
    this.process = process;
    Link link = broker.publishes();
    subscription =
        new Subscription(
            broker,
            topology.willQueue(),
            new Subscription.Window(10, Long.MAX_VALUE),
            () -> {
              topology.ensure();
              Notice will =
                  new Notice(TYPE, Map.of(PROCESS, process, NUMBER, issued.incrementAndGet()));
              link.publish("", topology.willQueue(), will.properties(), will.body());
            },
            () -> true);
  }

  public void start() {
    subscription.start(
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
    subscription.stop();
  }
}
