package io.baton.cluster.leader;

import io.baton.broker.ManagementClient;
import io.baton.cluster.NodeIdentity;
import io.baton.config.Topic;
import io.baton.support.Deadline;
import io.baton.support.Ip;
import io.baton.support.Loop;
import io.baton.support.Outage;
import io.baton.support.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The live node with the lowest address leads. Each node looks for the consumer of its own queue in
 * the management API and tells the others, so that all rank the same list, whatever the API shows
 * to whom. Only a listed node can unseat a leader. Where none leads, any live node may.
 */
public final class LowestIpChoice extends LeaderChoice implements AutoCloseable {
  private static final Duration ASK_EVERY = Duration.ofMillis(500);
  private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(30);

  /** The management API needs three to five seconds to list a consumer, so this allows more. */
  private final Deadline lag = Deadline.in(Duration.ofSeconds(12));

  private final Outage outage = new Outage("management API");
  private final boolean announced;
  private final ManagementClient management;
  private final String queue;
  private final Loop loop;
  private volatile Ip ip;
  private volatile boolean nominated;

  /**
   * @param announced whether the node's address was set, and so wins over the one the broker sees
   */
  public LowestIpChoice(
      Topic topic,
      NodeIdentity self,
      boolean announced,
      ManagementClient management,
      String queue,
      Scheduler scheduler) {
    this.ip = addressOf(self);
    this.announced = announced;
    this.management = management;
    this.queue = queue;
    loop = scheduler.loop(topic.id("nomination"), this::ask);
  }

  /** Begins to ask the management API. */
  public void start() {
    loop.start();
  }

  private Duration ask() {
    try {
      management.consumerOf(queue).ifPresent(this::listed);
      outage.recovered(this);
    } catch (IOException e) {
      outage.failed(this, e);
    }
    return nominated ? ASK_AGAIN_AFTER : ASK_EVERY.multipliedBy(lag.passed() ? 4 : 1);
  }

  private void listed(ManagementClient.Listed consumer) {
    if (!announced && consumer.peerHost() != null) {
      ip = consumer.peerHost();
    }
    nominated |= announced || consumer.peerHost() != null;
  }

  @Override
  Ip ip() {
    return ip;
  }

  @Override
  Optional<Pulse> choose(List<Pulse> candidates) {
    return lowest(candidates);
  }

  static Optional<Pulse> lowest(List<Pulse> candidates) {
    boolean led = candidates.stream().anyMatch(Pulse::consuming);
    return candidates.stream()
        .filter(node -> !led || node.nominated() || node.consuming())
        .min(Pulse.RANK);
  }

  @Override
  boolean isNominated() {
    return nominated;
  }

  @Override
  boolean isPending() {
    return !nominated && !lag.passed() && outage.cause().isEmpty();
  }

  @Override
  Optional<String> remark() {
    return outage
        .cause()
        .map(cause -> "the management API is unavailable: " + cause)
        .or(
            () ->
                nominated
                    ? Optional.empty()
                    : Optional.of(
                        "the management API does not list this node; check baton.management-url and the user's tags"));
  }

  @Override
  public void close() {
    loop.stop(Duration.ZERO);
  }
}
