package io.baton.broker;

import io.baton.support.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this node's queue usable. One that may hold receipts is never replaced. */
final class NodeQueueKeeper implements QueueConsumer.Preparation {
  private static final Logger LOG = LoggerFactory.getLogger(NodeQueueKeeper.class);

  /** No node acts on this notice. It only shows that a feed brings what the queue holds. */
  private static final Notice PROBE = new Notice("probe/1", Map.of());

  private static final Duration ARRIVAL = Duration.ofSeconds(3);

  private final Topology topology;
  private final ReopeningChannel publishes;
  private Deadline nextError = Deadline.now();

  /** When the probe should have come through the present feed. Null until one is confirmed. */
  private @Nullable Deadline expected;

  NodeQueueKeeper(Topology topology, ReopeningChannel publishes) {
    this.topology = topology;
    this.publishes = publishes;
  }

  @Override
  public void run() throws IOException, InterruptedException {
    expected = null;
    topology.ensure();
  }

  @Override
  public boolean isMissingMessage(Feed feed) throws InterruptedException {
    if (feed.hasDelivered()) {
      return false;
    }
    if (expected != null) {
      return expected.passed();
    }
    try {
      publishes.publish("", topology.nodeQueue(), PROBE.properties(), PROBE.body());
      expected = Deadline.in(ARRIVAL);
    } catch (IOException e) {
      LOG.debug("Could not probe this node's queue", e);
    }
    return false;
  }

  @Override
  public void silent() throws IOException, InterruptedException {
    refused();
  }

  @Override
  public void refused() throws IOException, InterruptedException {
    if (!topology.replaceNodeQueueIfSafe() && nextError.passed()) {
      nextError = Deadline.in(Duration.ofMinutes(1));
      LOG.error(
          "The queue {} serves no consumer, and may hold receipts, so it is kept. No node leads while it"
              + " confirms nothing. If that lasts on a healthy broker, delete it; Baton then declares it again.",
          topology.nodeQueue());
    }
  }
}
