package io.baton.runtime;

import static java.util.Objects.requireNonNullElse;

import io.baton.broker.Bindings;
import io.baton.broker.Broker;
import io.baton.broker.ManagementClient;
import io.baton.broker.PolicyWatch;
import io.baton.broker.Topology;
import io.baton.cluster.ClusterView;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.dead.DeadLetterBrowser;
import io.baton.dead.DeadLetters;
import io.baton.dead.DeadUpkeep;
import io.baton.intake.LedgerGuard;
import io.baton.ledger.Census;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.route.TopicRoutes;
import io.baton.support.Loop;
import io.baton.support.Pace;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Starts the loops that watch over a running topic and tidy up after it. */
final class Upkeep {
  private final Settings settings;
  private final Broker broker;
  private final SnapshotWatch snapshots;
  private final Scheduler scheduler;
  private final Census census;
  private final Pace pace;

  Upkeep(
      Settings settings,
      Broker broker,
      Database database,
      SnapshotWatch snapshots,
      Scheduler scheduler) {
    this.settings = settings;
    this.broker = broker;
    this.snapshots = snapshots;
    this.scheduler = scheduler;
    census = database.census(Duration.ofSeconds(1));
    pace = new Pace(settings.topics().size());
  }

  /** The management API, if the topic has a way to it, and what it says of the topic's policies. */
  record Management(
      @Nullable ManagementClient client, @Nullable PolicyWatch policies, boolean isExpected) {
    boolean deadQueueMayDrop() {
      return policies != null && policies.deadQueueMayDrop();
    }

    List<String> warnings() {
      return policies == null ? List.of() : policies.warnings();
    }

    /** An API that is only guessed at is asked this often only once it has answered. */
    void checkBindings(Bindings bindings) {
      if (client != null && policies != null && (isExpected || policies.hasAnswered())) {
        bindings.compareWith(client);
      }
    }
  }

  Management startManagement(Topology topology, TopicRoutes routes, StopSequence stop) {
    String url = settings.managementUrl();
    boolean expected =
        url != null || routes.topic().settings().strategy() == TopicSettings.Strategy.LOWEST_IP;
    if (!expected && !broker.hasUsualPort()) {
      return new Management(null, null, false);
    }
    stop.add(routes.start("management"));
    var client = new ManagementClient(routes.client("management"), broker.managementLogin(url));
    var policies = new PolicyWatch(topology, client);
    stop.start(scheduler.loop(routes.topic().id("policies"), policies), Duration.ZERO);
    return new Management(client, policies, expected);
  }

  TopicHealth.Watches startWatches(
      Topology topology,
      Ledger ledger,
      LedgerGuard guard,
      Management management,
      PeerProblems peers,
      StopSequence stop)
      throws InterruptedException {
    Topic topic = topology.topic();
    Bindings bindings = new Bindings(broker, topology);
    bindings.checkExchangeType();
    try {
      bindings.compareWithLastStart(ledger.intake()::swapBindings);
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(Upkeep.class).debug("The next start will compare the bindings", e);
    }
    var queues =
        new TopologyWatch(
            topology,
            broker.outage(),
            ledger.problems(),
            () -> management.checkBindings(bindings),
            pace);
    Loop watching = scheduler.loop(topic.id("topology"), queues);
    stop.add(
        () -> watching.stop(Duration.ofSeconds(5))); // Or it would declare what a stop deletes.
    watching.start();
    var progress =
        new ProgressWatch(
            topic,
            ledger,
            census,
            guard,
            () -> queues.depths().map(TopologyWatch.Depths::queued).orElse(0L),
            () -> queues.depths().map(now -> now.dead().messages()).orElse(0L));
    stop.start(scheduler.loop(topic.id("progress"), progress), Duration.ofSeconds(1));
    return new TopicHealth.Watches(
        queues,
        progress,
        peers,
        () ->
            Stream.concat(management.warnings().stream(), snapshots.warnings().stream()).toList());
  }

  /** No stop interrupts these, which would close an H2 file that the clean stop still needs. */
  void startChores(
      Topic topic,
      Ledger ledger,
      ClusterView cluster,
      TopicHealth health,
      PeerProblems peers,
      StopSequence stop) {
    if (!topic.hasLeader()) {
      var gaps =
          new GapWatch(topic, ledger, () -> health.whyNotReady().isEmpty() && health.isConsumed());
      stop.start(scheduler.loop(topic.id("gaps"), gaps), Duration.ZERO);
    }
    Duration retention = settings.retentionOf(topic);
    Duration archive = requireNonNullElse(topic.settings().archive(), retention);
    var purger = new Purger(ledger, archive, retention, cluster::purges, pace);
    stop.start(scheduler.loop(topic.id("purger"), purger), Duration.ofSeconds(1));

    stop.start(
        scheduler.loop(topic.id("problems"), () -> peers.tell(health.ownProblems())),
        Duration.ZERO);
  }

  void startTidying(Topic topic, DeadLetters dead, DeadLetterBrowser browser, StopSequence stop) {
    var tidy = new DeadUpkeep(dead, browser, settings.retentionOf(topic), pace);
    stop.start(scheduler.loop(topic.id("dead"), tidy), Duration.ofSeconds(5));
  }
}
