package io.baton.fault;

import io.baton.rig.Rig;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.opentest4j.TestAbortedException;

/** What {@code ./baton soak} runs. Its name keeps it out of the ordinary suite. */
class Soak {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void run() throws Exception {
    String given = System.getProperty("soak.seed");
    long seed =
        given == null ? ThreadLocalRandom.current().nextInt(1_000_000) : Long.parseLong(given);
    Feature[] features =
        Stream.of(System.getProperty("soak.with", "").split(","))
            .filter(name -> !name.isEmpty())
            .map(Feature::named)
            .toArray(Feature[]::new);
    Regime regime = Regime.of(System.getProperty("soak.strategy", "claim"), features);
    System.out.println("Seed " + seed + ". Logs are in " + rig.logs());
    try {
      Trial trial = new Trial(rig, regime);
      trial.survive(asLongAsAsked(Schedule.of(seed, trial.kinds())));
    } catch (TestAbortedException e) { // A skipped test would exit with 0.
      throw new AssertionError("The soak cannot run. " + e.getMessage(), e);
    }
  }

  private static Stream<Fault> asLongAsAsked(Stream<Fault> faults) {
    Integer count = Integer.getInteger("soak.faults");
    if (count != null) {
      return faults.limit(count);
    }
    long end = System.nanoTime() + Duration.ofMinutes(Long.getLong("soak.minutes", 10)).toNanos();
    return faults.takeWhile(fault -> System.nanoTime() - end < 0);
  }
}
