package io.baton.runtime;

import static java.util.Objects.requireNonNullElse;

import io.baton.broker.Broker;
import io.baton.broker.Topology;
import io.baton.cluster.NodeIdentity;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.support.Deadline;
import io.baton.support.Outage;
import io.baton.support.Refusal;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Waits until a starting topic has its queues on the broker and its tables in the database. */
record ServerWait(Settings settings, Broker broker, Database database) {
  private static final long RETRY_MILLIS = 500;

  /** Who this node is to the broker, and the topic's ledger. */
  record Reached(NodeIdentity self, Ledger ledger) {}

  /**
   * Tries both servers in turn, so that health can name each one that is away.
   *
   * @throws Refusal if waiting will not help
   */
  Reached await(Topology topology) throws InterruptedException {
    Topic topic = topology.topic();
    String owner = topic.hasLeader() ? settings.nodeId() : null;
    NodeIdentity self = null;
    Ledger ledger = null;
    while (true) {
      if (self == null) {
        self = broker.outage().attempt(topology, () -> meetBroker(topology));
      }
      if (ledger == null) {
        ledger =
            database
                .outage()
                .attempt(topology, () -> database.open(topic.name(), topic.strategyName(), owner));
      }
      if (self != null && ledger != null) {
        return new Reached(self, ledger);
      }
      Thread.sleep(RETRY_MILLIS);
    }
  }

  /** Repeats a step of the start until its server lets it succeed. */
  static <T> T persist(Outage outage, Object witness, Callable<T> step)
      throws InterruptedException {
    T result;
    while ((result = outage.attempt(witness, step)) == null) {
      Thread.sleep(RETRY_MILLIS);
    }
    return result;
  }

  private NodeIdentity meetBroker(Topology topology)
      throws IOException, TimeoutException, InterruptedException {
    String ip = requireNonNullElse(settings.node().ip(), broker.greet());
    NodeIdentity self =
        new NodeIdentity(settings.nodeId(), ip, database.process(), settings.lease());
    topology.ensure();
    // The broker takes up to three heartbeats to notice that an earlier process has gone.
    Deadline deadline = Deadline.in(settings.lease().plusSeconds(1));
    while (topology.consumers(topology.nodeQueue()) > 0) {
      if (deadline.passed()) {
        throw self.taken(topology.topic());
      }
      Thread.sleep(RETRY_MILLIS);
    }
    return self;
  }
}
