package io.baton.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** A time is refused, or else is in range and reads the same from the header that carries it. */
public final class TimeOracle implements Oracle {
  @Override
  public List<byte[]> seeds() {
    return Inputs.texts(
        "1700000000.25",
        "1700000000000",
        "2031-02-03T04:05:06.789Z",
        "2031-02-03 04:05:06,7+0100",
        "2031-02-03t04:05+01:00[Europe/Paris]",
        "-999999999-01-01T00:00:00+18:00");
  }

  @Override
  public void check(byte[] input) {
    Instant time;
    try {
      time = NotBefore.parse(new String(input, UTF_8), "t.not-before");
    } catch (Unreadable e) {
      assertThat(e.getMessage()).contains("t.not-before").doesNotContain("\n");
      return;
    }
    assertThat(time).isBetween(Instant.EPOCH, Instant.now().plus(Duration.ofDays(36_500)));
    assertThat(NotBefore.parse(time.toString(), "t.not-before")).isEqualTo(time);
  }
}
