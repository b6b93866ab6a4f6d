package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Rig;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * {@code ./baton bench}: Baton and the usual recipe drain equal backlogs in turn, on one broker and
 * one PostgreSQL. It reports speeds and judges none, and its name keeps it out of the suite.
 */
class DrainBenchmark {
  private static final int MESSAGES = Integer.getInteger("bench.messages", 100_000);
  private static final int ROUNDS = Integer.getInteger("bench.rounds", 3);

  /** The JIT needs about this many messages to compile a node's hot path. */
  private static final int WARM_UP = Integer.getInteger("bench.warmup", 400_000);

  @RegisterExtension final Rig rig = new Rig();

  private final Backlog backlog = new Backlog();

  @Test
  void drainABacklogWithAnEmptyHandler() throws Exception {
    Drainer baton = new BatonDrainer(rig);
    UsualRecipe recipe = new UsualRecipe(rig);
    System.out.printf(
        "%,d messages of %d bytes in %,d batches; RabbitMQ %s; %d cores. Messages a second:%n",
        MESSAGES,
        Backlog.BODY_BYTES,
        Backlog.BATCHES,
        rig.broker().version(),
        Runtime.getRuntime().availableProcessors());

    for (int warmed = 0; warmed < WARM_UP; warmed += MESSAGES) {
      System.out.printf("warm-up  Baton %,7.0f%n", speed(baton));
    }
    // The recipe's path is short, and one round compiles it.
    System.out.printf("warm-up  recipe %,6.0f%n", speed(recipe));

    double[] ofBaton = new double[ROUNDS];
    double[] ofRecipe = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      ofBaton[round] = speed(baton);
      ofRecipe[round] = speed(recipe);
      print("round " + (round + 1), ofBaton[round], ofRecipe[round]);
    }
    print("median", median(ofBaton), median(ofRecipe));
    assertThat(recipe.recordedAll()).as("the recipe did its work").isTrue();
  }

  private double speed(Drainer drainer) throws Exception {
    drainer.fill(backlog.next(MESSAGES));
    long start = System.nanoTime();
    drainer.drain();
    return MESSAGES * 1e9 / (System.nanoTime() - start);
  }

  private static double median(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static void print(String label, double baton, double recipe) {
    System.out.printf(
        "%-8s Baton %,7.0f   recipe with %d queues %,7.0f   ratio %.1f%n",
        label, baton, UsualRecipe.QUEUES, recipe, baton / recipe);
  }
}
