package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** The benchmark's parts in which the handler's service is away, or must be spared. */
record HandlerLimits(Rig rig, Results results) {
  private static final Duration WINDOW = Duration.ofSeconds(20);

  /** Two nodes meet an outage. Each window of it is counted by itself. */
  void outage(int batches, int steps, int windows) throws InterruptedException {
    String name = "Outage, %,d batches: ".formatted(batches);
    Database ledger = rig.postgres();
    NodePlan plan = rig.nodes().asShipped().ledger(ledger);
    TestTopic topic = TestTopic.add(rig, plan);
    plan.set(topic.setting("on-exhausted"), "dead-letter")
        .set(topic.setting("retry.attempts"), 3)
        .set(topic.setting("retry.delay"), "100ms");
    List<Node> nodes = plan.startAll("a" + batches, "b" + batches);
    Api api = new Api(nodes.get(0), topic.name());
    api.post("/pause");
    topic.producer().publish(Sent.orders(batches, 1, steps));
    api.awaitCount("waiting", (long) batches * steps);
    topic.recorder().behave(call -> 503);

    Map<String, LongSupplier> counters = new LinkedHashMap<>();
    counters.put("calls", () -> topic.recorder().calls().size());
    counters.put(
        "log lines", () -> nodes.stream().mapToLong(node -> node.log().lines().count()).sum());
    counters.put("queries", () -> Benchmark.commits(ledger));
    counters.put(
        "rows read",
        () ->
            ledger.number(
                "SELECT tup_fetched FROM pg_stat_database WHERE datname = current_database()"));
    Map<String, Long> before = new HashMap<>();
    counters.forEach((what, counter) -> before.put(what, counter.getAsLong()));
    api.post("/resume");
    for (int window = 0; window < windows; window++) {
      Thread.sleep(WINDOW.toMillis());
      for (var counter : counters.entrySet()) {
        long now = counter.getValue().getAsLong();
        results.add(
            name + counter.getKey() + (window == 0 ? ", first 20 s" : ", each later 20 s"),
            now - before.put(counter.getKey(), now));
      }
    }

    long back = System.nanoTime();
    topic.recorder().behave(call -> 200);
    Rig.await("every message handled")
        .atMost(Duration.ofMinutes(5))
        .until(() -> topic.recorder().handledIds() == batches * steps);
    results.add(name + "seconds to catch up", (System.nanoTime() - back) / 1e9);
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    nodes.forEach(Node::stop);
  }

  /** Calls a second under rate: 50/s, as nodes are added. */
  void rate() {
    NodePlan plan = rig.nodes().asShipped().ledger(rig.postgres());
    Map<Integer, TestTopic> byBatches = new TreeMap<>();
    for (int batches : List.of(1, 100)) {
      byBatches.put(batches, TestTopic.add(rig, plan));
      plan.set(byBatches.get(batches).setting("rate"), "50/s");
    }
    for (int nodes = 1; nodes <= 3; nodes++) {
      plan.start("n" + nodes);
      for (var each : byBatches.entrySet()) {
        int steps = 500 / each.getKey();
        TestTopic topic = each.getValue();
        topic
            .producer()
            .publish(Sent.orders(each.getKey(), (nodes - 1) * steps + 1, nodes * steps));
        assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
        List<Call> calls = topic.recorder().calls();
        long nanos =
            calls.get(calls.size() - 1).arrivedNanos()
                - calls.get(calls.size() - 500).arrivedNanos();
        results.add(
            "At 50/s, nodes: %d, batches: %d".formatted(nodes, each.getKey()), 499e9 / nanos);
      }
    }
  }
}
