package io.baton.lane;

import org.junit.jupiter.api.Test;

/**
 * Holds {@link Lanes} to invariants 1 to 4 of its package, to its memory budget, and to finishing
 * every message once and in order. Invariant 5 is not up to it, and is in {@code EngineTest}.
 */
class LanesModelTest {
  /** For a longer search, run with a larger {@code -Dlanes.seeds}. */
  private static final int SEEDS = Integer.getInteger("lanes.seeds", 200);

  @Test
  void keepsItsInvariantsHoweverItsCallersInterleave() {
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        LanesModel model = new LanesModel(seed);
        for (int round = 0; round < 5; round++) {
          model.stir(200);
          model.settle();
        }
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + " breaks a rule. " + e.getMessage(), e);
      }
    }
  }
}
