package io.baton.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import java.time.Duration;
import java.util.List;

/** A rate is refused in Baton's own words, or else leaves some time between two calls. */
public final class RateOracle implements Oracle {
  @Override
  public List<byte[]> seeds() {
    return Inputs.texts("50/s", "1000000 / m", "1/h");
  }

  @Override
  public void check(byte[] input) {
    String text = new String(input, UTF_8);
    try {
      Rate rate = Rate.parse(text);
      assertThat(text).startsWith(Long.toString(rate.calls()));
      assertThat(rate.interval()).isBetween(Duration.ofNanos(1000), Duration.ofHours(1));
    } catch (IllegalArgumentException e) {
      assertThat(e.getMessage()).contains("It must be 1 to").doesNotContain("\n");
    }
  }
}
