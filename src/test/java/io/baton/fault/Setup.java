package io.baton.fault;

import io.baton.demo.Broker;
import io.baton.demo.Database;
import io.baton.release.Release;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Turns a regime into the nodes' settings, and into what the servers must have beforehand. */
final class Setup {
  static final String TOKEN = "a-token-for-the-fault-suite";

  /** Of the three nodes, and then the guest. */
  static final List<String> ADDRESSES =
      List.of("10.0.0.9", "10.0.0.10", "10.0.0.100", "10.0.0.200");

  private final Regime regime;
  private final NodePlan common;

  /**
   * @param ledger null unless the regime shares one
   */
  Setup(Rig rig, Regime regime, Database ledger) {
    this.regime = regime;
    common = rig.nodes().set("baton.api.token", TOKEN).topic("retry.max-delay", "5s");
    if (ledger != null) {
      common.ledger(ledger);
    }
    if (!regime.has(Feature.RELEASE)) {
      common.topic("outage.batches", 3); // A node has about seven.
    }
    if (regime.allowsRepairs()) {
      common.topic("archive", "1d");
    }
    if (regime.has(Feature.PER_CALL)) {
      common.topic("per-call", Regime.ROUND);
    }
    if (regime.has(Feature.PER_TRANSACTION)) {
      common.topic("per-transaction", Regime.ROUND).topic("concurrency", 4);
    }
    if (regime.has(Feature.TRANSACTIONAL)) {
      common.topic("transactional", true);
      Bookings.create(ledger);
    }
    if (regime.has(Feature.SEQUENCE)) {
      common.topic("sequence.from", "json:/step");
    }
    if (regime.has(Feature.SOURCE_QUEUE)) {
      common.topic("source-queue", declareSourceQueue(rig));
    }
    addHandler(rig);
  }

  private void addHandler(Rig rig) {
    String url =
        regime.has(Feature.PER_CALL)
            ? rig.scope().open(() -> new ListReceiver(rig.recorder())).url()
            : rig.recorder().url();
    if (regime.has(Feature.LISTENER)) {
      common
          .application(ListeningApplication.class)
          .set("service.url", url)
          .set("service.topic", rig.topic())
          .set("service.books", regime.has(Feature.TRANSACTIONAL))
          .set("baton.api.enabled", true)
          .set("spring.flyway.enabled", false)
          .set("management.endpoint.health.show-details", "always")
          .set("management.endpoint.health.probes.enabled", true)
          .set("management.endpoint.health.group.readiness.include", "baton");
      if (!regime.sharesLedger()) {
        common.set("spring.datasource.url", "jdbc:h2:retry:./data/shop;DB_CLOSE_ON_EXIT=FALSE");
      }
    } else if (regime.has(Feature.TRANSACTIONAL)) {
      common
          .set("baton.routes", Path.of("src/test/resources/booking").toAbsolutePath())
          .set("service.url", url)
          .topic("handler", "direct:book");
    } else {
      common.topic("handler", url);
    }
  }

  /** With the high delivery limit that the docs ask for. */
  private static String declareSourceQueue(Rig rig) {
    String queue = "legacy." + rig.topic();
    Map<String, Object> arguments = Map.of("x-queue-type", "quorum", "x-delivery-limit", 1_000_000);
    rig.broker().declareBoundQueue(rig.topic(), queue, arguments);
    return queue;
  }

  /** A plan of its own for the node with this index. */
  NodePlan planOf(int node, Broker broker) {
    NodePlan plan = common.copy();
    if (!regime.sharesLedger()) {
      plan.topic("strategy", regime.strategy())
          .set("baton.node.ip", ADDRESSES.get(node))
          .set("baton.management-url", broker.managementUrl().orElseThrow());
    }
    if (regime.isPinned()) {
      plan.topic("pinned-ip", ADDRESSES.get(0));
    }
    return regime.has(Feature.RELEASE) && node == 0 ? plan.jar(Release.jar()) : plan;
  }
}
