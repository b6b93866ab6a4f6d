package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** The benchmark's parts in which the ledger has to stay steady over time. */
record LongRun(Rig rig, Results results) {
  private static final int RUN = Benchmark.RUN;
  private static final int STEP_SECONDS = 15;

  void oldSnapshot() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger);
    String topic = BatonDrainer.topic(rig, plan);
    BatonDrainer.Attached node = BatonDrainer.Attached.start(rig, plan, "a");
    BatonDrainer baton = Benchmark.warm(rig, BatonDrainer.of(topic, node), Benchmark.WARM_UP / 2);
    results.interleave(new Results.Case("No snapshot", () -> baton.drain(rig, Load.of(RUN))));
    try (java.sql.Connection backup = ledger.connect();
        Statement statement = backup.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM baton_topic");
      baton.reset(0, false);
      Preload.into(ledger, topic, Load.of(10 * RUN));
      baton.await(10 * RUN);
      results.interleave(
          new Results.Case(
              "An old snapshot, 1,000,000 finished rows",
              () -> {
                baton.order("pause"); // So that every batch has to be claimed again.
                Rig.await("no lane")
                    .until(() -> ledger.number("SELECT count(*) FROM baton_claim") == 0);
                baton.order("resume");
                try (StatementSampler profile = new StatementSampler(ledger)) {
                  return baton.drain(rig, Load.of(RUN));
                }
              }),
          new Results.Case(
              "The same, in other batches than theirs",
              () -> {
                String prefix = UUID.randomUUID() + "-";
                try (Feeder feeder = new Feeder(rig, topic)) {
                  feeder.send(RUN, i -> prefix + i % Load.BATCHES);
                }
                return baton.drainPublished(Load.of(RUN));
              }));
      assertThat(node.node().get("/actuator/health").body()).contains("old snapshot");
      assertThat(node.node().log()).doesNotContain("database is unavailable");
      results.add(
          "Statements running for over a second",
          ledger.number(
              "SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'baton %'"
                  + " AND state = 'active' AND query_start < now() - interval '1 s'"));
    }
    results.ratio(
        "With an old snapshot / without",
        results.median("An old snapshot, 1,000,000 finished rows") / results.median("No snapshot"),
        "0.5");
    results.ratio(
        "In other batches / without",
        results.median("The same, in other batches than theirs") / results.median("No snapshot"),
        "0.5");
  }

  /** Publishes and handles at once, with random ids, batches of five, and the purge running. */
  void steady() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger);
    String topic = BatonDrainer.topic(rig, plan, "retention", "10s");
    BatonDrainer.Attached node = BatonDrainer.Attached.start(rig, plan, "a");
    BatonDrainer baton = new BatonDrainer(topic, List.of(node), false);
    try (Feeder feeder = new Feeder(rig, topic)) {
      stream(feeder, baton, 2000, 3 * STEP_SECONDS);
      int flat = 0;
      for (int rate = 3000; stream(feeder, baton, rate, STEP_SECONDS); rate += 1000) {
        flat = rate;
      }
      results.add("Steady: the highest rate with a flat backlog", flat);
      for (int minute = 1; minute <= 3; minute++) {
        stream(feeder, baton, Math.max(1000, flat / 2), 60);
        long[] nanos = LongStream.of(node.probe().getLatencies()).sorted().toArray();
        results.add("Steady at half: p99 in ms", nanos[nanos.length * 99 / 100] / 1e6);
        results.add(
            "Steady at half: ledger in MB after minute " + minute,
            Benchmark.size(ledger, "message", "waiting", "finish", "batch", "claim") / 1e6);
        results.add(
            "Steady at half: ids kept", ledger.number("SELECT count(*) FROM baton_message"));
      }
    }
  }

  /** Returns whether all was handled within a second of the time that it should have taken. */
  private static boolean stream(Feeder feeder, BatonDrainer baton, int rate, int seconds)
      throws Exception {
    baton.reset(0, true);
    String[] open = new String[200];
    int count = rate * seconds;
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      LockSupport.parkNanos(start + i * 1_000_000_000L / rate - System.nanoTime());
      if (i / open.length % 5 == 0) {
        open[i % open.length] = UUID.randomUUID().toString();
      }
      feeder.sendWithUuid(open[i % open.length]);
    }
    baton.await(count);
    baton.verify(count);
    return System.nanoTime() - start < (seconds + 1) * 1_000_000_000L;
  }
}
