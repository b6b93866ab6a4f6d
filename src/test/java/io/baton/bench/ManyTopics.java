package io.baton.bench;

import io.baton.demo.Database;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The benchmark's part with three nodes of 100 topics each. */
record ManyTopics(Rig rig, Results results) {
  private static final int TOPICS = 100;
  private static final int SECONDS = 30;

  void measure() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger);
    List<String> topics =
        Stream.generate(() -> BatonDrainer.topic(rig, plan)).limit(TOPICS).toList();
    List<BatonDrainer.Attached> nodes = new ArrayList<>();
    for (String id : List.of("a", "b", "c")) {
      long start = System.nanoTime();
      nodes.add(BatonDrainer.Attached.start(rig, plan, id));
      results.add("100 topics: seconds to start", (System.nanoTime() - start) / 1e9);
    }
    for (String topic : topics) {
      try (Feeder feeder = new Feeder(rig, topic)) {
        feeder.send(200, i -> topic + i);
      }
    }
    new BatonDrainer(topics.get(0), nodes, false).await(200L * TOPICS);
    Thread.sleep(70_000); // Idle lanes close after a minute.

    long commits = Benchmark.commits(ledger);
    List<Duration> cpu = nodes.stream().map(BatonDrainer.Attached::cpu).toList();
    Thread.sleep(SECONDS * 1000L);
    results.add(
        "100 topics: a node's queries a second",
        (double) (Benchmark.commits(ledger) - commits) / SECONDS / nodes.size());
    for (BatonDrainer.Attached node : nodes) {
      Duration used = node.cpu().minus(cpu.get(nodes.indexOf(node)));
      results.add("100 topics: % of a core", used.toMillis() / 10.0 / SECONDS);
    }
    for (BatonDrainer.Attached node : nodes) {
      List<String> threads = threads(node);
      results.add("100 topics: threads", threads.size());
      results.add(
          "100 topics: broker connections",
          threads.stream().filter(name -> name.startsWith("AMQP Connection")).count());
    }
    results.add(
        "100 topics: a node's sessions, at most",
        ledger.number(
            "SELECT max(n) FROM (SELECT count(*) AS n FROM pg_stat_activity WHERE datname = current_database()"
                + " GROUP BY application_name) s"));
    scrape(nodes.get(0));
  }

  private static List<String> threads(BatonDrainer.Attached node) throws IOException {
    ThreadMXBean threads =
        ManagementFactory.getPlatformMXBean(node.jmx().server(), ThreadMXBean.class);
    return Stream.of(threads.getThreadInfo(threads.getAllThreadIds()))
        .filter(Objects::nonNull)
        .map(thread -> thread.getThreadName())
        .toList();
  }

  private void scrape(BatonDrainer.Attached many) throws Exception {
    NodePlan plan = BatonDrainer.plan(rig).ledger(rig.postgres());
    BatonDrainer.topic(rig, plan);
    BatonDrainer.Attached one = BatonDrainer.Attached.start(rig, plan, "one");
    String path = "/actuator/prometheus";
    Benchmark.millis(one, path, 50, 0);
    Benchmark.millis(many, path, 50, 0);
    results.interleave(
        new Results.Case("A scrape of 1 topic, in ms", () -> Benchmark.millis(one, path, 5, 600)),
        new Results.Case("A scrape of 100, in ms", () -> Benchmark.millis(many, path, 5, 600)));
    results.ratio(
        "A scrape of 100 topics / of 1",
        results.median("A scrape of 100, in ms") / results.median("A scrape of 1 topic, in ms"),
        "under 10");
  }
}
