package io.baton.call;

import static io.baton.support.Durations.max;
import static io.baton.support.Durations.min;

import io.baton.config.TopicSettings;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The waits between a message's tries. Each has jitter, so that batches do not return together. */
record BackOff(TopicSettings.Retry retry) {
  /** The bounds of the wait after an excused failure, where the outage's gate sets the pace. */
  private static final Duration SHORTEST_EXCUSED = Duration.ofMillis(100);

  private static final Duration LONGEST_EXCUSED = Duration.ofSeconds(1);

  /** Doubles with each failure, and is never below retry.delay or above retry.max-delay. */
  Duration after(int failures) {
    double longest = (double) retry.maxDelay().toMillis();
    double doubled = retry.delay().toMillis() * Math.pow(2, Math.min(failures - 1, 64));
    double shortest = Math.max((double) retry.delay().toMillis(), Math.min(doubled, 0.8 * longest));
    return between(shortest, Math.min(1.25 * shortest, longest));
  }

  Duration whileParked() {
    return between(0.8 * retry.maxDelay().toMillis(), (double) retry.maxDelay().toMillis());
  }

  Duration afterExcused() {
    return atLeast(max(SHORTEST_EXCUSED, min(retry.delay(), LONGEST_EXCUSED)));
  }

  /** That wait, and up to a tenth more. */
  static Duration atLeast(Duration wait) {
    return between((double) wait.toMillis(), 1.1 * wait.toMillis());
  }

  private static Duration between(double fromMillis, double toMillis) {
    return Duration.ofMillis(
        (long)
            Math.ceil(
                fromMillis + ThreadLocalRandom.current().nextDouble() * (toMillis - fromMillis)));
  }
}
