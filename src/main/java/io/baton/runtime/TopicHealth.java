package io.baton.runtime;

import io.baton.broker.NodeLinks;
import io.baton.broker.QueueConsumer;
import io.baton.cluster.Strategy;
import java.util.Optional;

/** Whether a started topic can work on this node. */
public final class TopicHealth {
  private final Strategy.Parts cluster;
  private final NodeLinks links;
  private final QueueConsumer intake;
  private final TopologyWatch topology;

  TopicHealth(
      Strategy.Parts cluster, NodeLinks links, QueueConsumer intake, TopologyWatch topology) {
    this.cluster = cluster;
    this.links = links;
    this.intake = intake;
    this.topology = topology;
  }

  /** Why this node could not take the topic's work now, if that is so. */
  public Optional<String> whyNotReady() {
    boolean connected =
        links.areUp() && (intake.isConsuming() || !cluster.strategy().wantsIntake());
    return cluster
        .strategy()
        .whyNotReady()
        .or(() -> connected ? Optional.empty() : Optional.of("not consuming from the broker"));
  }

  /** Whether any node consumes the intake, as far as this one knows. */
  public boolean isConsumed() {
    return cluster
        .view()
        .leadership()
        .map(lead -> lead.leader().isPresent())
        .orElse(topology.isIntakeConsumed() || intake.isConsuming());
  }
}
