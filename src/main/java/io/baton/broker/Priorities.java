package io.baton.broker;

import io.baton.support.Text;
import io.baton.support.Throttle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Notices when a feed brings priorities that its broker ranks apart, and so may have reordered. */
public final class Priorities {
  private final String topic;
  private final Throttle log = new Throttle();
  private @Nullable Integer last;
  private boolean seenAny;

  public Priorities(String topic) {
    this.topic = topic;
  }

  /** Returns whether this delivery has another rank than the one before. */
  public synchronized boolean differs(Delivery delivery) {
    Integer priority = delivery.envelope().properties().getPriority();
    BrokerVersion broker = delivery.feed().version();
    boolean differs =
        seenAny && !Objects.equals(last, priority) && broker.rank(last) != broker.rank(priority);
    if (differs && log.allows()) {
      LoggerFactory.getLogger(Priorities.class)
          .warn(
              "Messages come with the priorities {} and {}. RabbitMQ {} lets one overtake the other, so give all messages of a batch the same. topic={}",
              Objects.toString(last, "none"),
              Objects.toString(priority, "none"),
              Text.oneLine(broker.text()),
              topic);
    }
    last = priority;
    seenAny = true;
    return differs;
  }
}
