package io.baton.bench;

import static io.baton.bench.Benchmark.RUN;
import static io.baton.bench.Benchmark.WARM_UP;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.bench.BatonDrainer.Attached;
import io.baton.bench.Results.Case;
import io.baton.bench.Rival.Kind;
import io.baton.demo.Database;
import io.baton.release.Release;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;

/** Handlers that do what most users' do: insert a row, or call a service. */
record RealHandlers(Rig rig, Results results) {
  private static final String ROUTE =
      """
      - route:
          from:
            uri: direct:book
            steps:
              - to: "sql:INSERT INTO booking VALUES (:#msgID, :#batchNo)?parametersCount=2"
              - process: { ref: probe }
      """;

  void inserts() throws Exception {
    Database ledger = withTable();
    NodePlan plan = BatonDrainer.plan(rig, ROUTE).ledger(ledger);
    String each = BatonDrainer.topic(rig, plan, "handler", "direct:book", "transactional", "true");
    String shared =
        BatonDrainer.topic(
            rig, plan, "handler", "direct:book", "transactional", "true", "per-transaction", "200");
    Attached node = Attached.start(rig, plan, "a");

    String listed = rig.newTopic();
    NodePlan application =
        BatonDrainer.application(rig, InsertingHost.class, listed)
            .ledger(withTable())
            .set("baton.topics." + listed + ".transactional", true)
            .set("baton.topics." + listed + ".per-call", 500);
    BatonDrainer listener = BatonDrainer.of(listed, Attached.start(rig, application, "b"));

    Database seen = rig.postgres();
    BatonDrainer alone = BatonDrainer.of(each, node);
    BatonDrainer together = BatonDrainer.of(shared, node);
    results.interleave(
        drain("An insert, per-transaction 200", together, WARM_UP / 2, RUN),
        drain("An insert, transactional", alone, RUN / 5, RUN / 5),
        drain(
            "An insert, recipe, 16 queues",
            new Rival(rig, Kind.BOOKING, 16, seen),
            RUN / 10,
            RUN / 5),
        drain(
            "An insert, recipe, 64 queues",
            new Rival(rig, Kind.BOOKING, 64, seen),
            RUN / 10,
            RUN / 5),
        drain("One insert for a list of 500", listener, WARM_UP, RUN));
    assertThat(ledger.number("SELECT count(*) FROM booking"))
        .isEqualTo(alone.count("Handled") + together.count("Handled"));
    double recipe = results.best("An insert, recipe").median();
    compare("An insert, transactional", "the recipe", recipe, "");
    compare("An insert, per-transaction 200", "the recipe", recipe, "1.5");
    compare("One insert for a list of 500", "the recipe", recipe, "3");
  }

  private Database withTable() {
    Database database = rig.postgres();
    database.execute(Rival.BOOKINGS);
    return database;
  }

  void http() throws Exception {
    HttpProbe service = new HttpProbe();
    rig.scope().onClose(service::close);
    NodePlan plan = BatonDrainer.plan(rig).ledger(rig.postgres());
    String empty = BatonDrainer.topic(rig, plan);
    String single = BatonDrainer.topic(rig, plan, "handler", service.url());
    String lists = BatonDrainer.topic(rig, plan, "handler", service.url(), "per-call", "500");
    Attached node = Attached.start(rig, plan, "a");
    Attached calling = node.withProbe(service.probe);

    NodePlan released = rig.nodes().asShipped().jar(Release.packedJar()).ledger(rig.postgres());
    String old = BatonDrainer.topic(rig, released, "handler", service.url());
    Attached release = Attached.start(rig, released, "b").withProbe(service.probe);

    BatonDrainer first = BatonDrainer.of(empty, node);
    BatonDrainer ofLists = BatonDrainer.of(lists, calling);
    BatonDrainer ofSingles = BatonDrainer.of(single, calling);
    results.interleave(
        drain("Beside HTTP: empty handler", first, WARM_UP / 2, RUN),
        drain("HTTP, per-call 500", ofLists, WARM_UP / 2, RUN),
        drain("HTTP", ofSingles, WARM_UP / 2, RUN / 2),
        drain("HTTP, the release", BatonDrainer.of(old, release), WARM_UP, RUN / 2));
    compare("HTTP", "the release", results.median("HTTP, the release"), "1.3");
    compare(
        "HTTP, per-call 500",
        "an empty handler",
        results.median("Beside HTTP: empty handler"),
        "0.8");
  }

  private Case drain(String name, Drainer drainer, int warmUp, int messages) throws Exception {
    Benchmark.warm(rig, drainer, warmUp);
    return new Case(name, () -> drainer.drain(rig, Load.of(messages)));
  }

  private void compare(String name, String other, double othersRate, String target) {
    results.ratio(name + " / " + other, results.median(name) / othersRate, target);
  }
}
