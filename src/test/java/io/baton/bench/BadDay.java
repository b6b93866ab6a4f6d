package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The benchmark's parts with many failing batches, a standing backlog, and many dead messages. */
record BadDay(Rig rig, Results results) {
  private static final int RUN = Benchmark.RUN;

  void failing() throws Exception {
    NodePlan plan = BatonDrainer.plan(rig).ledger(rig.postgres());
    String once = BatonDrainer.topic(rig, plan, "retry.delay", "1h", "retry.max-delay", "1h");
    Map<Integer, String> bySize = new TreeMap<>();
    List.of(5000, RUN).forEach(size -> bySize.put(size, BatonDrainer.topic(rig, plan)));
    String standing = BatonDrainer.topic(rig, plan);
    BatonDrainer.Attached node = BatonDrainer.Attached.start(rig, plan, "a");
    cost(BatonDrainer.of(once, node));
    standing(standing, node.probe());
    for (var each : bySize.entrySet()) {
      healthyBeside(each.getKey(), each.getValue(), node);
    }
  }

  /** Both are first tries, each in a batch of its own, from the broker on. */
  private void cost(BatonDrainer baton) throws Exception {
    Load good = new Load(RUN / 4, Load.OWN, 0);
    for (int round = 0; round < 3; round++) {
      baton.drain(rig, good);
    }
    results.interleave(new Results.Case("Successes a second", () -> baton.drain(rig, good)));
    ProbeMBean probe = baton.probes().get(0);
    try (Feeder feeder = new Feeder(rig, baton.topic())) {
      for (int round = -3; round < Benchmark.ROUNDS; round++) {
        String prefix = Probe.BAD + round + "-";
        feeder.send(good.messages(), i -> prefix + i);
        long expected = probe.getFailures() + good.messages();
        long start = System.nanoTime();
        baton.start();
        Rig.await("every failure").until(() -> probe.getFailures() >= expected);
        if (round >= 0) {
          results.add("Failures a second", good.messages() * 1e9 / (System.nanoTime() - start));
        }
        baton.stopIntake();
      }
    }
    results.ratio(
        "The cost of a failure / of a success",
        results.median("Successes a second") / results.median("Failures a second"),
        "at most 2");
  }

  private void healthyBeside(int failing, String topic, BatonDrainer.Attached node)
      throws Exception {
    String name = "Beside %,d failing: ".formatted(failing);
    ProbeMBean probe = node.probe();
    long firstTries = probe.getFirstFailures() + failing;
    try (Feeder feeder = new Feeder(rig, topic)) {
      feeder.send(failing, i -> Probe.BAD + i);
      Rig.await("every first try")
          .atMost(Duration.ofMinutes(5))
          .until(() -> probe.getFirstFailures() >= firstTries);
      long failures = probe.getFailures();
      long lines = node.node().log().lines().count();
      List<String> healthy = new ArrayList<>();
      while (healthy.size() < 40) {
        healthy.add(feeder.watch("good-" + healthy.size()));
        Thread.sleep(500);
      }
      results.add(name + "retries a second", (probe.getFailures() - failures) / 20.0);
      results.add(name + "log lines a second", (node.node().log().lines().count() - lines) / 20.0);
      results.add(
          name + "the longest of 40 healthy waits, in ms",
          healthy.stream().mapToDouble(id -> Feeder.millisOf(id, probe)).max().orElseThrow());
    }
    new BatonDrainer(topic, List.of(node), false).order("pause");
  }

  /**
   * A 20 ms handler keeps 30,000 batches standing, and the stream goes on until both are handled.
   */
  private void standing(String topic, ProbeMBean probe) throws Exception {
    probe.reset(20, false);
    AtomicInteger orders = new AtomicInteger(1_000_000);
    try (Feeder feeder = new Feeder(rig, topic)) {
      String invoice = null;
      String order = null;
      for (int sent = 0;
          invoice == null || probe.nanosOf(invoice) < 0 || probe.nanosOf(order) < 0; ) {
        int more = (int) (30_000 + probe.await(0, 1) - sent);
        feeder.send(more, i -> "order-" + orders.incrementAndGet());
        sent += more;
        if (invoice == null && sent > 45_000) {
          invoice = feeder.watch("invoice-1");
          order = feeder.watch("order-" + orders.incrementAndGet());
        }
        assertThat(sent).as("the stream that it waits for").isLessThan(10 * RUN);
        Thread.sleep(100);
      }
      results.add("30,000 standing: invoice-1 waits, in ms", Feeder.millisOf(invoice, probe));
      results.add("30,000 standing: the next order waits, in ms", Feeder.millisOf(order, probe));
    }
    probe.reset(0, false);
  }

  void redrive() throws Exception {
    NodePlan plan = BatonDrainer.plan(rig).ledger(rig.postgres());
    String topic = BatonDrainer.topic(rig, plan);
    BatonDrainer.Attached node = BatonDrainer.Attached.start(rig, plan, "a");
    BatonDrainer baton = Benchmark.warm(rig, BatonDrainer.of(topic, node), RUN);
    baton.reset(0, false);
    baton.start();
    try (Feeder feeder = new Feeder(rig, topic)) {
      feeder.fill("baton." + topic + ".dead", RUN, i -> Load.BATCH + i % Load.BATCHES);
    }
    String dead = "/api/topics/" + topic + "/dead";
    HttpRequest request =
        HttpRequest.newBuilder(node.node().uri(dead + "/redrive"))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    long start = System.nanoTime();
    var answer =
        HttpClient.newHttpClient().sendAsync(request, HttpResponse.BodyHandlers.ofString());
    var ended = answer.thenApply(done -> System.nanoTime());
    long longest = 0;
    for (Thread.sleep(1000); !answer.isDone(); Thread.sleep(1000)) {
      long asked = System.nanoTime();
      assertThat(node.node().get(dead).statusCode()).isEqualTo(200);
      longest = Math.max(longest, System.nanoTime() - asked);
    }
    assertThat(answer.get().body()).contains(Integer.toString(RUN));
    results.add("Redriving 100,000", RUN * 1e9 / (ended.get() - start));
    results.add("The slowest listing meanwhile, in ms", longest / 1e6);
    baton.await(RUN);
    baton.verify(RUN);
  }
}
