package io.baton.runtime;

import io.baton.broker.Broker;
import io.baton.broker.DeadQueue;
import io.baton.broker.DeadQueueBrowser;
import io.baton.broker.ExchangePublisher;
import io.baton.broker.ListenerContainers;
import io.baton.broker.ManagementClient;
import io.baton.broker.NodeLinks;
import io.baton.broker.QueueConsumer;
import io.baton.broker.Topology;
import io.baton.cluster.EngineFactory;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.NoticeDispatcher;
import io.baton.cluster.StartupHandshake;
import io.baton.cluster.Strategy;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.intake.Storer;
import io.baton.intake.Submitter;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.route.Routes;
import io.baton.route.TopicRoutes;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.MemoryBudget;
import io.baton.support.Refusal;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
  private final Scheduler scheduler;

  TopicAssembler(
      Settings settings,
      Routes templates,
      Broker broker,
      Database database,
      StrategyFactory strategies,
      ListenerContainers containers,
      Scheduler scheduler) {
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
    TopicRoutes routes = templates.of(topic, self.id());
    MemoryBudget memory = MemoryBudget.share(settings.topics().size());
    topology.explainLimits();

    NodeLinks links = NodeLinks.create(broker, topology, self.process(), memory.intake() / 2);
    var handshake =
        new StartupHandshake(topic, self, links.notices(), topic.hasLeader() ? "" : ledger.id());
    stop.add(() -> topology.removeNode(handshake.isEstablished()));
    ManagementClient management = management(routes, stop);
    stop.add(links.notices());
    stop.add(links.will());
    links.notices().start();

    DeadQueue dead = new DeadQueue(broker, topology);
    EngineFactory engines = strategies.engines(routes, ledger, dead, memory, stop);
    Strategy.Parts cluster = strategies.create(topic, reached, engines, links, management, stop);
    Strategy strategy = cluster.strategy();
    containers.register(links.ownQueue(), new NoticeDispatcher(cluster.notices(), handshake));
    for (String part : List.of("retry", "delivery", "ingress", "publish", "failover", "dispatch")) {
      stop.add(routes.start(part));
    }
    meetOtherNodes(topology, links, handshake);

    var window = new QueueConsumer.Window(Storer.prefetch(topic), memory.intake());
    var intake =
        new QueueConsumer(
            broker, topology.intake(), window, topology::ensure, strategy::wantsIntake);
    Duration lastCall = topic.settings().timeout().plusSeconds(5);
    links.will().start();
    stop.add(() -> strategy.stop(Deadline.in(lastCall)));
    strategy.start(intake::reconsider);

    Storer storer =
        new Storer(topic, routes.client("ingress"), ledger, dead, cluster.stores(), scheduler);
    containers.register(intake, storer);
    stop.add(routes.start("intake"));
    stop.add(storer);
    storer.start();
    stop.add(() -> strategy.drain(Deadline.in(lastCall)));

    TopologyWatch watch = new TopologyWatch(topology, broker.outage(), management);
    TopicHealth health = new TopicHealth(cluster, links, intake, watch);
    startUpkeep(topic, ledger, watch, health, stop);
    var submitter =
        new Submitter(
            routes.client("publish"), topic.identity(), new ExchangePublisher(broker, topic));
    return new RunningTopic(
        topic, ledger, cluster.view(), health, submitter, new DeadQueueBrowser(broker, topology));
  }

  /** Null unless the API is needed or its URL is set, since its address is otherwise a guess. */
  private @Nullable ManagementClient management(TopicRoutes routes, StopSequence stop) {
    String url = settings.managementUrl();
    if (url == null && routes.topic().settings().strategy() != TopicSettings.Strategy.LOWEST_IP) {
      return null;
    }
    stop.add(routes.start("management"));
    return new ManagementClient(routes.client("management"), broker.managementLogin(url));
  }

  private void meetOtherNodes(Topology topology, NodeLinks links, StartupHandshake handshake)
      throws InterruptedException {
    while (!links.ownQueue().isConsuming()) {
      Thread.sleep(20);
    }
    Integer others = broker.outage().attempt(topology, () -> topology.consumers(topology.intake()));
    handshake.reach(others != null && others == 0 ? ASK_STARTING_NODES : ASK_LIVE_NODES);
  }

  private void startUpkeep(
      Topic topic, Ledger ledger, TopologyWatch watch, TopicHealth health, StopSequence stop) {
    // The next two loops are never interrupted, since that would close an H2 file too early.
    if (!topic.hasLeader()) {
      GapWatch gaps =
          new GapWatch(
              topic, ledger.gaps(), () -> health.whyNotReady().isEmpty() && health.isConsumed());
      stop.start(scheduler.loop(topic.id("gaps"), gaps), Duration.ZERO);
    }
    Purger purger = new Purger(ledger.retention(), settings.retention());
    stop.start(scheduler.loop(topic.id("purger"), purger), Duration.ofSeconds(1));
    Loop watching = scheduler.loop(topic.id("topology"), watch);
    stop.add(() -> watching.stop(Duration.ofSeconds(5)));
    watching.start();
  }
}
