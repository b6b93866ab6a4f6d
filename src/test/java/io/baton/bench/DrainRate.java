package io.baton.bench;

import io.baton.bench.BatonDrainer.Attached;
import io.baton.bench.Results.Case;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * {@code ./baton bench drain}: the first row of {@link Benchmark} with no rivals, for comparing two
 * builds. Its name keeps it out of the suite.
 */
class DrainRate {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void withTheDefaultsOnPostgres() throws Exception {
    NodePlan plan = BatonDrainer.plan(rig).ledger(rig.postgres());
    String topic = BatonDrainer.topic(rig, plan);
    BatonDrainer baton = BatonDrainer.of(topic, Attached.start(rig, plan, "a"));
    Benchmark.warm(rig, baton, Benchmark.WARM_UP);

    Results results = new Results(Benchmark.ROUNDS);
    results.interleave(new Case("Baton", () -> baton.drain(rig, Load.of(Benchmark.RUN))));
    System.out.printf(
        "%nMedian: %s messages a second, with %s%n",
        Results.format(results.median("Baton")), Rig.JAR);
  }
}
