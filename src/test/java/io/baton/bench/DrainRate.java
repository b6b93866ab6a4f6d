package io.baton.bench;

import io.baton.bench.BatonDrainer.Attached;
import io.baton.bench.Results.Case;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * {@code ./baton bench drain}: the first row of {@link Benchmark} with no rivals, for comparing two
 * builds. Its name keeps it out of the suite.
 */
class DrainRate {
  @RegisterExtension final Rig rig = new Rig();

  /** {@code ./baton bench keys}. */
  @Test
  void keys() throws Exception {
    NodePlan plan = BatonDrainer.plan(rig).ledger(rig.postgres());
    String batch = "json:/tenant + json:/order";
    List<String> topics =
        List.of(
            BatonDrainer.topic(rig, plan),
            BatonDrainer.topic(rig, plan, "msg-id", "json:/id", "batch-no", batch),
            BatonDrainer.topic(rig, plan, "msg-id", "digest:/id,/text", "batch-no", batch));
    Attached node = Attached.start(rig, plan, "a");
    Map<String, BatonDrainer> drainers = new LinkedHashMap<>();
    drainers.put("Ids in headers", BatonDrainer.of(topics.get(0), node));
    drainers.put("A joined JSON key", BatonDrainer.of(topics.get(1), node).withIdsInBody());
    drainers.put("That and a digest", BatonDrainer.of(topics.get(2), node).withIdsInBody());
    List<Case> cases = new ArrayList<>();
    for (var each : drainers.entrySet()) {
      Benchmark.warm(rig, each.getValue(), Benchmark.WARM_UP / drainers.size());
      cases.add(new Case(each.getKey(), () -> each.getValue().drain(rig, Load.of(Benchmark.RUN))));
    }
    Results results = new Results(Benchmark.ROUNDS);
    results.interleave(cases.toArray(Case[]::new));
    drainers
        .keySet()
        .forEach(
            name ->
                System.out.printf("%s: median %s%n", name, Results.format(results.median(name))));
  }

  /** With {@code -Dbench.against=FILE}, a node from that jar takes turns with this build's. */
  @Test
  void drain() throws Exception {
    Results results = new Results(Benchmark.ROUNDS);
    List<Case> cases = new ArrayList<>(List.of(drainWith(Rig.JAR, "This build", results)));
    String other = System.getProperty("bench.against");
    if (other != null) {
      cases.add(drainWith(Path.of(other), "The other", results));
    }
    results.interleave(cases.toArray(Case[]::new));
    if (other != null) {
      results.ratio(
          "This build / the other", results.median("This build") / results.median("The other"), "");
    }
    System.out.print(results.report());
  }

  /** {@code ./baton bench listener}. */
  @Test
  void listener() throws Exception {
    Results results = new Results(Benchmark.ROUNDS);
    String topic = rig.newTopic();
    NodePlan application = BatonDrainer.application(rig, ListenerHost.class, topic);
    results.interleave(
        drainWith(Rig.JAR, "The node", results),
        drainOf(application, topic, "A listener", results));
    results.ratio(
        "A listener / the node", results.median("A listener") / results.median("The node"), "0.9");
    System.out.print(results.report());
  }

  private Case drainWith(Path jar, String name, Results results) throws Exception {
    NodePlan plan = BatonDrainer.plan(rig).jar(jar);
    return drainOf(plan, BatonDrainer.topic(rig, plan), name, results);
  }

  private Case drainOf(NodePlan plan, String topic, String name, Results results) throws Exception {
    Attached node = Attached.start(rig, plan.ledger(rig.postgres()), name.replace(' ', '-'));
    BatonDrainer baton = Benchmark.warm(rig, BatonDrainer.of(topic, node), Benchmark.WARM_UP);
    return new Case(
        name,
        () -> {
          Duration cpu = node.cpu();
          double rate = baton.drain(rig, Load.of(Benchmark.RUN));
          results.add(
              name + ": the node's µs for a message",
              node.cpu().minus(cpu).toNanos() / 1e3 / Benchmark.RUN);
          return rate;
        });
  }
}
