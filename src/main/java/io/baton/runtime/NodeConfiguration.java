package io.baton.runtime;

import io.baton.broker.Broker;
import io.baton.broker.ListenerContainers;
import io.baton.call.CallGate;
import io.baton.cluster.claim.LeaseKeeper;
import io.baton.config.Settings;
import io.baton.ledger.Database;
import io.baton.route.EngineCamel;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.route.endpoint.HandlerChecks;
import io.baton.support.FatalErrors;
import io.baton.support.Loop;
import io.baton.support.Scheduler;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * Builds what the topics share. The program that runs the engine supplies the settings, the {@link
 * Database}, the {@link Broker}, the {@link EngineCamel} and the {@link FatalErrors}.
 */
@Import({
  RouteFiles.class,
  RouteChecks.class,
  ListenerContainers.class,
  ServerHealth.class,
  StrategyFactory.class,
  TopicAssembler.class,
  Upkeep.class,
  SnapshotWatch.class,
  RetiredTopics.class
})
public class NodeConfiguration {
  @Bean
  Routes batonRoutes(EngineCamel camel, Settings settings, RouteFiles files) {
    return new Routes(camel.context(), settings, files);
  }

  @Bean
  HandlerChecks batonHandlerChecks(EngineCamel camel) {
    return new HandlerChecks(camel.context());
  }

  @Bean
  Reloader batonReloader(
      EngineCamel camel, RouteFiles files, RouteChecks checks, CallGate gate, Scheduler scheduler) {
    return new Reloader(camel.context(), files, checks, gate, scheduler);
  }

  @Bean
  Scheduler batonScheduler(FatalErrors fatal) {
    return new Scheduler(fatal);
  }

  @Bean
  LeaseKeeper batonLeaseKeeper(Database database, Scheduler scheduler) {
    return new LeaseKeeper(database.leases(), database.process(), database.outage(), scheduler);
  }

  @Bean
  CallGate batonCallGate() {
    return new CallGate();
  }

  @Bean
  Node batonNode(
      RouteChecks checks,
      TopicAssembler assembler,
      ServerHealth servers,
      SnapshotWatch snapshots,
      RetiredTopics retired,
      Scheduler scheduler,
      FatalErrors fatal) {
    List<TopicRunner> topics =
        checks.settings().allTopics().stream()
            .map(topic -> new TopicRunner(topic, assembler, servers, scheduler, fatal))
            .toList();
    List<Loop> chores =
        List.of(
            scheduler.loop("baton.snapshots", snapshots), scheduler.loop("baton.retired", retired));
    return new Node(topics, chores, checks, scheduler);
  }
}
