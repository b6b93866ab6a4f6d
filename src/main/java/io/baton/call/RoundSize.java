package io.baton.call;

import io.baton.support.Deadline;
import java.time.Duration;

/** How many messages a round may have. It is less for a while after rounds were too large. */
final class RoundSize {
  private final int most;
  private int size;
  private Duration calm = Duration.ZERO;
  private Deadline growth = Deadline.now();

  RoundSize(int most) {
    this.most = most;
    size = most;
  }

  synchronized int now() {
    if (size < most && growth.passed()) {
      size = Math.min(most, 2 * size);
      growth = Deadline.in(calm);
    }
    return size;
  }

  /** Allows half as many as that round had, and twice as many again after each calm time. */
  synchronized void halve(int messages, Duration calm) {
    size = Math.min(size, Math.max(1, messages / 2));
    this.calm = calm;
    growth = Deadline.in(calm);
  }
}
