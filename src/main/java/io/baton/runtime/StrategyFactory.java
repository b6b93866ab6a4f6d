package io.baton.runtime;

import static java.util.Objects.requireNonNull;

import io.baton.broker.ManagementClient;
import io.baton.broker.NodeLinks;
import io.baton.call.Handler;
import io.baton.call.HandlerFactory;
import io.baton.cluster.EngineFactory;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.Strategy;
import io.baton.cluster.claim.ClaimStrategy;
import io.baton.cluster.claim.LeaseKeeper;
import io.baton.cluster.leader.LeaderChoice;
import io.baton.cluster.leader.LeaderStrategy;
import io.baton.cluster.leader.LowestIpChoice;
import io.baton.cluster.leader.PinnedChoice;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.dead.DeadLetters;
import io.baton.ledger.Ledger;
import io.baton.route.TopicRoutes;
import io.baton.support.FatalErrors;
import io.baton.support.MemoryBudget;
import io.baton.support.Scheduler;
import org.jspecify.annotations.Nullable;

/** Makes the strategy that a topic's settings name, and the engines that it drives. */
record StrategyFactory(
    Settings settings,
    HandlerFactory handlers,
    LeaseKeeper leases,
    Scheduler scheduler,
    FatalErrors fatal) {
  EngineFactory engines(
      TopicRoutes routes, Ledger ledger, DeadLetters dead, MemoryBudget memory, StopSequence stop) {
    Handler handler = handlers.create(routes, ledger, memory);
    stop.add(handler.pool());
    handler.pool().start();
    return new EngineFactory(
        handler, ledger, dead, memory, settings.retentionOf(routes.topic()), scheduler);
  }

  Strategy.Parts create(
      Topic topic,
      ServerWait.Reached reached,
      EngineFactory engines,
      NodeLinks links,
      @Nullable ManagementClient management,
      StopSequence stop)
      throws InterruptedException {
    NodeIdentity self = reached.self();
    Ledger ledger = reached.ledger();
    if (!topic.hasLeader()) {
      return new ClaimStrategy(self, ledger, engines, links.will(), leases, scheduler, fatal)
          .parts(links.notices());
    }
    LeaderChoice choice;
    if (topic.settings().strategy() == TopicSettings.Strategy.PINNED) {
      choice =
          ServerWait.persist(
              ledger.outage(),
              topic,
              () -> new PinnedChoice(topic, self, ledger.replica(), links.notices()));
    } else {
      var lowest =
          new LowestIpChoice(
              topic,
              self,
              settings.node().ip() != null,
              requireNonNull(management),
              links.ownQueue().queue(),
              scheduler);
      stop.add(lowest);
      lowest.start();
      choice = lowest;
    }
    // It reads the pause from the ledger, as the pinned choice has read the pin.
    return ServerWait.persist(
            ledger.outage(),
            topic,
            () -> new LeaderStrategy(self, topic, ledger, engines, links, choice, scheduler))
        .parts(topic);
  }
}
