package io.baton.node;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.baton.broker.Broker;
import io.baton.broker.DeadDesk;
import io.baton.broker.DeadQueue;
import io.baton.broker.Herald;
import io.baton.broker.Management;
import io.baton.broker.Publisher;
import io.baton.broker.Subscription;
import io.baton.broker.Topology;
import io.baton.broker.Will;
import io.baton.intake.Storer;
import io.baton.lane.CallTimes;
import io.baton.lane.Calls;
import io.baton.lane.Plant;
import io.baton.ledger.Ledger;
import io.baton.ownership.Agreement;
import io.baton.ownership.Choice;
import io.baton.ownership.ClaimStrategy;
import io.baton.ownership.Dispatcher;
import io.baton.ownership.LeaderStrategy;
import io.baton.ownership.Leadership;
import io.baton.ownership.LowestIp;
import io.baton.ownership.Pinned;
import io.baton.ownership.Self;
import io.baton.ownership.Strategy;
import io.baton.support.Deadline;
import io.baton.support.Memory;
import io.baton.support.Outage;
import io.baton.support.Pipe;
import io.baton.support.Refusal;
import io.baton.support.Text;
import io.baton.support.Threads;
import io.baton.topic.Topic;
import io.baton.topic.TopicSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionTemplate;

/** One topic on this node: waits for the servers, starts its parts in order, and stops them. */
public final class TopicRunner {
  private static final Logger LOG = LoggerFactory.getLogger(TopicRunner.class);
  private static final long RETRY_MILLIS = 500;
  private static final long TOPOLOGY_CHECK_MILLIS = 3000;

  /** A busy batch saves a claim for each message by it, and an idle one costs a little memory. */
  private static final Duration LINGER = Duration.ofMinutes(1);

  private final Site site;
  private final Topic topic;
  private final Topology topology;
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private @Nullable Thread thread;
  private volatile @Nullable Running running;
  private volatile boolean agreed;
  private volatile int intakeConsumers;
  private @Nullable Management management;

  private record Running(
      Ledger ledger,
      Strategy strategy,
      Subscription intake,
      Subscription notices,
      Will will,
      Desk desk) {}

  TopicRunner(Site site, Topic topic) {
    this.site = site;
    this.topic = topic;
    this.topology = new Topology(site.broker(), topic, site.nodeId());
  }

  public Topic topic() {
    return topic;
  }

  /** Empty until the topic has started. */
  public Optional<Ledger> ledger() {
    return Optional.ofNullable(running).map(Running::ledger);
  }

  /** Empty until the topic has started. */
  public Optional<Desk> desk() {
    return Optional.ofNullable(running).map(Running::desk);
  }

  /** Empty until the topic has started. */
  public Optional<Strategy> strategy() {
    return Optional.ofNullable(running).map(Running::strategy);
  }

  public boolean isDatabaseAway() {
    return site.database().outage().cause().isPresent();
  }

  /** Empty under claim, and until the topic has started. */
  public Optional<Leadership> leadership() {
    return strategy().flatMap(Strategy::leadership);
  }

  /** Whether any node consumes the intake, as far as this one knows. */
  public boolean isConsumed() {
    Running now = running;
    return now != null
        && leadership()
            .map(lead -> lead.leader().isPresent())
            .orElse(intakeConsumers > 0 || now.intake().isConsuming());
  }

  void start() {
    thread = Threads.start(topic.id("runner"), this::run);
  }

  private void run() throws InterruptedException {
    try {
      bringUp();
    } catch (Refusal e) {
      site.exit().refuse(e);
      return;
    }
    while (true) {
      Thread.sleep(TOPOLOGY_CHECK_MILLIS);
      attempt(
          site.broker().outage(),
          () -> {
            try {
              if (management != null) {
                management.warnIfUnbound(topic, topology.intake());
              }
              topology.ensure();
              intakeConsumers = topology.consumers(topology.intake());
              return true;
            } catch (Refusal e) {
              throw new IOException(e.getMessage()); // Now that it runs, waiting beats stopping.
            }
          });
    }
  }

  private void bringUp() throws InterruptedException {
    String ip = null;
    Ledger ledger = null;
    while (true) {
      ip = ip != null ? ip : attempt(site.broker().outage(), this::meetBroker);
      ledger =
          ledger != null
              ? ledger
              : attempt(
                  site.database().outage(),
                  () ->
                      site.database()
                          .open(
                              topic.name(),
                              topic.strategyName(),
                              topic.hasLeader() ? site.nodeId() : null));
      if (ip != null && ledger != null) {
        assemble(self(ip), ledger);
        return;
      }
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private Self self(String ip) {
    return new Self(
        site.nodeId(),
        requireNonNullElse(site.settings().node().ip(), ip),
        site.database().process(),
        site.settings().lease());
  }

  private String meetBroker() throws IOException, TimeoutException, InterruptedException {
    String ip = site.broker().greet();
    topology.ensure();
    // The broker takes up to three heartbeats to notice that an earlier process has gone.
    Deadline deadline = Deadline.in(site.settings().lease().plusSeconds(1));
    while (topology.consumers(topology.nodeQueue()) > 0) {
      if (deadline.passed()) {
        throw self(ip).taken(topic);
      }
      Thread.sleep(RETRY_MILLIS);
    }
    return ip;
  }

  /** Null after a failure that waiting may mend. */
  private <T> @Nullable T attempt(Outage outage, Callable<T> step) throws InterruptedException {
    try {
      T result = step.call();
      outage.recovered(this);
      return result;
    } catch (Refusal | InterruptedException e) {
      throw e;
    } catch (Exception e) {
      outage.failed(this, e);
      return null;
    }
  }

  private void assemble(Self self, Ledger ledger) throws InterruptedException {
    Broker broker = site.broker();
    Memory memory = Memory.share(site.settings().topics().size());
    onStop(() -> topology.removeNode(agreed));
    topology.explainLimits();
    management = management();
    Herald herald = own(new Herald(broker, topology));
    Will will = own(new Will(broker, topology, self.process()));
    Plant plant = plant(ledger, memory);
    Agreement agreement = new Agreement(topic, self, herald, topic.hasLeader() ? "" : ledger.id());
    var notices =
        new Subscription(
            broker,
            topology.nodeQueue(),
            new Subscription.Window(64, memory.intake() / 2),
            topology.forNodeQueue(),
            () -> true);
    Strategy strategy =
        topic.hasLeader()
            ? new LeaderStrategy(self, plant, will, herald, choice(self, ledger, herald), notices)
            : new ClaimStrategy(self, plant, will, herald, site.exit()::refuse);
    var intake =
        new Subscription(
            broker,
            topology.intake(),
            new Subscription.Window(strategy.prefetch(), memory.intake()),
            topology::ensure,
            strategy::wantsIntake);
    site.containers().register(notices, new Dispatcher(strategy, agreement));
    for (String route :
        List.of("retry", "delivery", "ingress", "publish", "failover", "dispatch")) {
      startRoute(route);
    }
    while (!notices.isConsuming()) {
      Thread.sleep(20);
    }
    Integer others = attempt(broker.outage(), () -> topology.consumers(topology.intake()));
    agreement.reach(Duration.ofMillis(others != null && others == 0 ? 500 : 8000));

    agreed = true;
    will.start();
    Duration lastCall = topic.settings().timeout().plusSeconds(5);
    onStop(() -> strategy.stop(Deadline.in(lastCall)));
    strategy.start(intake::reconsider);
    Storer storer =
        new Storer(
            topic, pipe("ingress"), ledger, site.database().outage(), plant.dead(), strategy);
    site.containers().register(intake, storer);
    startRoute("intake");
    own(storer);
    onStop(() -> strategy.drain(Deadline.in(lastCall)));
    if (!topic.hasLeader()) {
      own(new GapWatch(topic, ledger.gaps(), () -> hindrance().isEmpty() && isConsumed()));
    }
    own(new Purger(topic, ledger.retention(), site.settings().retention()));
    Desk desk =
        new Desk(
            topic.identity(),
            pipe("publish"),
            new Publisher(broker, topic),
            new DeadDesk(broker, topology));
    running = new Running(ledger, strategy, intake, notices, will, desk);
  }

  /** Only where it is needed or named, since its address is otherwise a guess. */
  private @Nullable Management management() {
    String url = site.settings().managementUrl();
    if (url == null && topic.settings().strategy() != TopicSettings.Strategy.LOWEST_IP) {
      return null;
    }
    startRoute("management");
    return new Management(pipe("management"), site.broker().managementLogin(url));
  }

  private Choice choice(Self self, Ledger ledger, Herald herald) {
    return topic.settings().strategy() == TopicSettings.Strategy.PINNED
        ? new Pinned(topic, self, ledger.replica(), herald)
        : own(
            new LowestIp(
                topic,
                self,
                site.settings().node().ip() != null,
                requireNonNull(management),
                topology.nodeQueue()));
  }

  private Plant plant(Ledger ledger, Memory memory) {
    TransactionTemplate transactions = null;
    if (topic.settings().transactional()) {
      transactions = new TransactionTemplate(site.transactions());
      // Ends a statement that the timeout's interrupt cannot reach.
      transactions.setTimeout((int) topic.settings().timeout().toSeconds() + 1);
    }
    Duration halfRetention = site.settings().retention().dividedBy(2);
    return new Plant(
        topic,
        ledger,
        site.database().outage(),
        new DeadQueue(site.broker(), topology),
        pipe("delivery"),
        pipe("retry"),
        new Pipe(site.camel(), topic.handler()),
        transactions,
        own(new Calls(topic, memory)),
        CallTimes.of(topic, site.meters()),
        memory,
        halfRetention.compareTo(LINGER) < 0 ? halfRetention : LINGER);
  }

  private Pipe pipe(String route) {
    return new Pipe(site.camel(), "direct:" + topic.id(route) + "?block=false");
  }

  private void startRoute(String name) {
    String id = topic.id(name);
    site.routes().instantiate(topic, "baton-" + name, Map.of("node", site.nodeId()));
    try {
      site.camel().getRouteController().startRoute(id);
    } catch (Exception e) {
      throw new Refusal(
          "The route " + id + " does not start: " + Text.cause(e),
          "Check the template baton-" + name + " in baton.routes.",
          e);
    }
    onStop(() -> site.camel().getRouteController().stopRoute(id, 2, SECONDS));
  }

  private void onStop(AutoCloseable step) {
    own(step);
  }

  private <T extends AutoCloseable> T own(T part) {
    synchronized (parts) {
      parts.push(part);
    }
    return part;
  }

  /** Why this node could not take the topic's work now, if that is so. */
  public Optional<String> hindrance() {
    Running now = running;
    if (now == null) {
      return Optional.of("not started");
    }
    boolean connected =
        now.notices().isConsuming()
            && now.will().isHeld()
            && (now.intake().isConsuming() || !now.strategy().wantsIntake());
    return now.strategy()
        .hindrance()
        .or(() -> connected ? Optional.empty() : Optional.of("not consuming from the broker"));
  }

  /** The storer first, then the intake, the lanes, and what they stand on. */
  void stop() {
    if (thread != null) {
      thread.interrupt();
      Threads.join(thread, Duration.ofSeconds(5));
    }
    running = null;
    synchronized (parts) {
      while (!parts.isEmpty()) {
        try {
          parts.pop().close();
        } catch (Exception e) {
          LOG.debug("A part of the topic {} did not stop cleanly", topic.name(), e);
        }
      }
    }
  }
}
