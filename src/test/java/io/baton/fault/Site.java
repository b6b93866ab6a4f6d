package io.baton.fault;

import io.baton.demo.Broker;
import io.baton.rig.DatabaseServer;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Three nodes, their links and their servers, and how each fault is done to them. */
final class Site {
  static final List<String> NODES = List.of("a", "b", "c");
  private static final String GUEST = "d";

  private static final Duration CLOCK_JUMP = Duration.ofHours(1);

  /** A wait that is recorded while this clock is ahead lasts so much longer. */
  private static final Duration DATABASE_CLOCK_JUMP = Duration.ofSeconds(15);

  private record Place(
      NodePlan plan, WallClock clock, List<TcpProxy> toBroker, List<TcpProxy> toDatabase) {}

  private final List<Broker> brokers;
  private final DatabaseServer database;
  private final WallClock databaseClock;
  private final List<Place> places = new ArrayList<>();
  private final NodePlan guest;

  /** The nodes that no fault has ended. */
  private final Map<String, Node> running = new ConcurrentHashMap<>();

  private final List<Freeze> freezes = new CopyOnWriteArrayList<>();

  /**
   * @param database has the ledger, and is null unless the nodes share one
   * @param brokers one, or the members of a cluster
   */
  Site(
      Rig rig,
      Setup setup,
      List<Broker> brokers,
      DatabaseServer database,
      WallClock databaseClock) {
    this.brokers = brokers;
    this.database = database;
    this.databaseClock = databaseClock;
    for (int i = 0; i < NODES.size(); i++) {
      WallClock clock = new WallClock(rig);
      NodePlan own =
          setup.planOf(i, brokers.get(i % brokers.size())).environment(clock.environment());
      List<Broker> addresses = new ArrayList<>(brokers);
      Collections.rotate(addresses, -i); // So that every member of a cluster has a client.
      List<TcpProxy> toDatabase = database == null ? List.of() : List.of(own.proxyLedger());
      places.add(new Place(own, clock, own.proxyBrokers(addresses), toDatabase));
    }
    guest = setup.planOf(NODES.size(), brokers.get(0));
    guest.proxyBrokers(brokers);
  }

  List<Broker> brokers() {
    return brokers;
  }

  List<Node> running() {
    return List.copyOf(running.values());
  }

  List<Freeze> freezes() {
    return List.copyOf(freezes);
  }

  void start() {
    for (int i = 0; i < NODES.size(); i++) {
      running.put(NODES.get(i), places.get(i).plan().launch(NODES.get(i)));
    }
    awaitReady();
  }

  void awaitReady() {
    running.values().forEach(Node::awaitReady);
  }

  /** Throws if a node has ended that no fault ended. */
  void requireNoExit() {
    running.forEach(
        (id, node) -> {
          if (!node.process().isAlive() && running.get(id) == node) {
            throw exited(node);
          }
        });
  }

  /** Returns when the fault has healed. */
  void suffer(Fault fault) throws InterruptedException {
    String id = NODES.get(fault.target());
    Place place = places.get(fault.target());
    Broker broker = brokers.get(fault.target() % brokers.size());
    long millis = fault.lasts().toMillis();
    switch (fault.kind()) {
      case KILL -> restart(id, place, Node::kill, millis);
      case CLEAN_STOP -> restart(id, place, Node::stop, millis);
      case SHORT_FREEZE, LONG_FREEZE -> freeze(running.get(id), millis);
      case JOIN -> {
        running.put(GUEST, guest.start(GUEST));
        Thread.sleep(millis);
        retire(GUEST).stop();
      }
      case CUT_BROKER_LINK -> disturb(place.toBroker(), TcpProxy::cut, millis);
      case SILENT_BROKER_LINK -> disturb(place.toBroker(), TcpProxy::silence, millis);
      case CUT_DATABASE_LINK -> disturb(place.toDatabase(), TcpProxy::cut, millis);
      case SILENT_DATABASE_LINK -> disturb(place.toDatabase(), TcpProxy::silence, millis);
      case DATABASE_CRASH -> spell(database::kill, millis, database::start);
      case READ_ONLY_DATABASE ->
          spell(() -> database.setReadOnly(true), millis, () -> database.setReadOnly(false));
      case BROKER_RESTART, CLUSTER_MEMBER_LOSS -> spell(broker::kill, millis, broker::start);
      case BROKER_ALARM ->
          spell(
              () -> broker.control("set_vm_memory_high_watermark", "0"),
              millis,
              () -> broker.control("set_vm_memory_high_watermark", "0.6"));
      case CLUSTER_PARTITION -> Quorum.cutOff(broker, "timer:sleep(" + millis + ")");
      case CLOCK_JUMP -> jump(place.clock(), CLOCK_JUMP.multipliedBy(fault.sign()), millis);
      case DATABASE_CLOCK_JUMP ->
          jump(databaseClock, DATABASE_CLOCK_JUMP.multipliedBy(fault.sign()), millis);
      default -> throw new IllegalArgumentException(fault + " is not done to the site");
    }
  }

  static void spell(Runnable begin, long millis, Runnable end) throws InterruptedException {
    begin.run();
    Thread.sleep(millis);
    end.run();
  }

  private static void jump(WallClock clock, Duration by, long millis) throws InterruptedException {
    spell(() -> clock.set(by), millis, () -> clock.set(Duration.ZERO));
  }

  private void restart(String id, Place place, Consumer<Node> end, long millis)
      throws InterruptedException {
    end.accept(retire(id));
    Thread.sleep(millis);
    running.put(id, place.plan().start(id));
  }

  private Node retire(String id) {
    Node node = running.remove(id);
    if (!node.process().isAlive()) {
      throw exited(node);
    }
    return node;
  }

  private void freeze(Node node, long millis) throws InterruptedException {
    node.freeze();
    long from = System.nanoTime();
    Thread.sleep(millis);
    node.thaw();
    freezes.add(new Freeze(node.id(), from, System.nanoTime()));
  }

  private static void disturb(List<TcpProxy> links, Consumer<TcpProxy> how, long millis)
      throws InterruptedException {
    spell(() -> links.forEach(how), millis, () -> links.forEach(TcpProxy::heal));
  }

  private static AssertionError exited(Node node) {
    return new AssertionError("Node " + node.id() + " exited by itself.\n" + node.process().tail());
  }
}
