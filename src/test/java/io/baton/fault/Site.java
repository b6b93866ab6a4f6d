package io.baton.fault;

import io.baton.demo.Broker;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Postgres;
import io.baton.rig.TcpProxy;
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

  private record Place(NodePlan plan, List<TcpProxy> toBroker, List<TcpProxy> toDatabase) {}

  private final List<Broker> brokers;
  private final Postgres database;
  private final List<Place> places = new ArrayList<>();
  private final NodePlan guest;

  /** The nodes that no fault has ended. */
  private final Map<String, Node> running = new ConcurrentHashMap<>();

  private final List<Freeze> freezes = new CopyOnWriteArrayList<>();

  /**
   * @param plan has a ledger on {@code database}, which is null unless the regime shares one
   * @param brokers one, or the members of a cluster
   */
  Site(NodePlan plan, List<Broker> brokers, Postgres database, Regime regime) {
    this.brokers = brokers;
    this.database = database;
    for (int i = 0; i < NODES.size(); i++) {
      NodePlan own = regime.planOf(i, plan, brokers.get(i % brokers.size()));
      List<Broker> addresses = new ArrayList<>(brokers);
      Collections.rotate(addresses, -i); // So that every member of a cluster has a client.
      List<TcpProxy> toDatabase = regime.sharesLedger() ? List.of(own.proxyLedger()) : List.of();
      places.add(new Place(own, own.proxyBrokers(addresses), toDatabase));
    }
    guest = regime.planOf(NODES.size(), plan, brokers.get(0));
    guest.proxyBrokers(brokers);
  }

  List<Broker> brokers() {
    return brokers;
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
      case DATABASE_CRASH -> {
        database.kill();
        Thread.sleep(millis);
        database.start();
      }
      case BROKER_RESTART, CLUSTER_MEMBER_LOSS -> {
        Broker broker = brokers.get(fault.target() % brokers.size());
        broker.kill();
        Thread.sleep(millis);
        broker.start();
      }
    }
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
    links.forEach(how);
    Thread.sleep(millis);
    links.forEach(TcpProxy::heal);
  }

  private static AssertionError exited(Node node) {
    return new AssertionError("Node " + node.id() + " exited by itself.\n" + node.process().tail());
  }
}
