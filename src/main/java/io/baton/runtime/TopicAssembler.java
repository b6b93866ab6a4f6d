package io.baton.runtime;

import io.baton.broker.Broker;
import io.baton.broker.DeadQueue;
import io.baton.broker.ExchangePublisher;
import io.baton.broker.LedgerMarks;
import io.baton.broker.ListenerContainers;
import io.baton.broker.NodeLinks;
import io.baton.broker.Topology;
import io.baton.cluster.EngineFactory;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.NoticeDispatcher;
import io.baton.cluster.StartupHandshake;
import io.baton.cluster.Strategy;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.dead.DeadLetterBrowser;
import io.baton.dead.DeadLetters;
import io.baton.intake.IntakeRoutes;
import io.baton.intake.LedgerGuard;
import io.baton.intake.Screening;
import io.baton.intake.Storer;
import io.baton.intake.Submitter;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.route.Routes;
import io.baton.route.TopicRoutes;
import io.baton.support.Deadline;
import io.baton.support.MemoryBudget;
import io.baton.support.Refusal;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.List;

/**
 * Makes a topic's parts, and starts each after those that it needs. They stop in the opposite
 * order: the storer first, then the intake, the lanes, and the connections.
 */
final class TopicAssembler {
  /** How long a node that starts waits for the others' answers, with and without a live storer. */
  private static final Duration ASK_LIVE_NODES = Duration.ofSeconds(8);

  private static final Duration ASK_STARTING_NODES = Duration.ofMillis(500);

  private final Settings settings;
  private final Routes templates;
  private final Broker broker;
  private final ServerWait servers;
  private final StrategyFactory strategies;
  private final ListenerContainers containers;
  private final Upkeep upkeep;
  private final MemoryBudget memory;
  private final Scheduler scheduler;

  TopicAssembler(
      Settings settings,
      Routes templates,
      Broker broker,
      Database database,
      StrategyFactory strategies,
      ListenerContainers containers,
      Upkeep upkeep,
      Scheduler scheduler) {
    this.upkeep = upkeep;
    memory = MemoryBudget.ofHeap(settings.topics().size());
    this.settings = settings;
    this.templates = templates;
    this.broker = broker;
    this.servers = new ServerWait(settings, broker, database);
    this.strategies = strategies;
    this.containers = containers;
    this.scheduler = scheduler;
  }

  /**
   * Returns once the topic runs.
   *
   * @throws Refusal if it cannot run, and waiting will not help
   */
  RunningTopic start(Topic topic, StopSequence stop) throws InterruptedException {
    Topology topology = new Topology(broker, topic, settings.nodeId());
    ServerWait.Reached reached = servers.await(topology);
    NodeIdentity self = reached.self();
    Ledger ledger = reached.ledger();
    if (topic.settings().archive() != null) {
      ledger.archive().turnOn();
    }
    TopicRoutes routes = templates.of(topic, self.id());

    topology.explainLimits();

    NodeLinks links = NodeLinks.create(broker, topology, self.process(), memory.notices());
    var handshake =
        new StartupHandshake(topic, self, links.notices(), topic.hasLeader() ? "" : ledger.id());
    stop.add(() -> topology.removeNode(handshake.isEstablished()));
    Upkeep.Management management = upkeep.startManagement(topology, routes, stop);
    stop.add(links.notices());
    stop.add(links.will());
    links.notices().start();

    DeadQueue deadQueue = new DeadQueue(broker, topology);
    var dead = new DeadLetters(topic, deadQueue, ledger, management::deadQueueMayDrop);
    EngineFactory engines = strategies.engines(routes, ledger, dead, memory, stop);
    Strategy.Parts cluster =
        strategies.create(topic, reached, engines, links, management.client(), stop);
    Strategy strategy = cluster.strategy();
    var peers = new PeerProblems(self.id(), links.notices());
    containers.register(
        List.of(links.ownQueue()),
        peers.before(new NoticeDispatcher(cluster.notices(), handshake)));
    for (String part : List.of("retry", "delivery", "ingress", "publish", "failover", "dispatch")) {
      stop.add(routes.start(part));
    }
    meetOtherNodes(topology, links, handshake);
    if (topic.hasNewerSettings()) {
      ServerWait.persist(
          ledger.outage(),
          topology,
          () -> {
            ledger.arrivals().recordStrategy(topic.versionedStrategy());
            return true;
          });
    }
    var guard = new LedgerGuard(topic, ledger, new LedgerMarks(broker, topic), self.process());
    ServerWait.persist(
        broker.outage(),
        topology,
        () -> {
          guard.admit();
          return true;
        });
    stop.add(guard::leave);

    var intake = new IntakeConsumers(broker, topology, strategy, ledger, memory);
    Duration lastCall = topic.settings().timeout().plusSeconds(5);
    links.will().start();
    stop.add(() -> strategy.stop(Deadline.in(lastCall)));
    strategy.start(intake::reconsider);

    Storer storer =
        new Storer(
            topic,
            new IntakeRoutes(routes, ledger, scheduler),
            ledger,
            guard,
            dead,
            cluster.stores(),
            scheduler);
    containers.register(intake.all(), storer);
    intake.startReading(links, stop);
    stop.add(routes.start("intake"));
    stop.add(storer);
    storer.start();
    stop.add(() -> strategy.drain(Deadline.in(lastCall)));

    TopicHealth.Watches watches =
        upkeep.startWatches(topology, ledger, guard, management, peers, stop);
    TopicHealth health =
        new TopicHealth(cluster, links, intake, ledger.problems(), engines.health(), watches);
    upkeep.startChores(topic, ledger, cluster.view(), health, peers, stop);
    var browser = new DeadLetterBrowser(topic, deadQueue, ledger);
    upkeep.startTidying(topic, dead, browser, stop);
    var submitter =
        new Submitter(
            routes.client("publish"), new Screening(routes), new ExchangePublisher(broker, topic));
    return new RunningTopic(topic, self, ledger, cluster.view(), health, submitter, browser);
  }

  private void meetOtherNodes(Topology topology, NodeLinks links, StartupHandshake handshake)
      throws InterruptedException {
    while (!links.ownQueue().isConsuming()) {
      Thread.sleep(20);
    }
    Integer others = broker.outage().attempt(topology, () -> topology.consumers(topology.intake()));
    handshake.reach(others != null && others == 0 ? ASK_STARTING_NODES : ASK_LIVE_NODES);
  }
}
