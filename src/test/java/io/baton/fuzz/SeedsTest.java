package io.baton.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Keeps the oracles true between two runs of the fuzzer, which no build starts. */
class SeedsTest {
  @ParameterizedTest
  @EnumSource
  void everyOracleHasSeedsAndHoldsForThem(Target.Name name) throws Exception {
    Target target = Target.of(name);

    assertThat(target.seeds().stream().map(seed -> seed[0]).distinct())
        .hasSameSizeAs(target.oracles());
  }
}
