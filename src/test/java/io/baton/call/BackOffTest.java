package io.baton.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Topics;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each wait varies, and stays within its settings. */
class BackOffTest {
  private final BackOff backOff = new BackOff(Topics.with().settings().retry());

  private static void assertSpread(Supplier<Duration> wait, long fromMillis, long toMillis) {
    assertThat(Stream.generate(wait).limit(500).map(Duration::toMillis).distinct())
        .hasSizeGreaterThan(20)
        .allMatch(millis -> millis >= fromMillis && millis <= toMillis);
  }

  @ParameterizedTest
  @CsvSource({"1,1000,1250", "3,4000,5000", "7,48000,60000", "2000000000,48000,60000"})
  void doublesUpToTheLongestDelay(int failures, long from, long to) {
    assertSpread(() -> backOff.after(failures), from, to);
  }

  @Test
  void aWaitThatWasAskedForIsNeverCutShort() {
    assertSpread(() -> BackOff.atLeast(Duration.ofSeconds(10)), 10_000, 11_001);
    assertSpread(backOff::whileParked, 48_000, 60_000);
  }

  @Test
  void noDelayStaysNone() {
    assertThat(new BackOff(Topics.with("retry.delay=0s").settings().retry()).after(5000)).isZero();
  }
}
