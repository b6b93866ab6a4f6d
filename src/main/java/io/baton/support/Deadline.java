package io.baton.support;

import java.time.Duration;

/** A moment on the monotonic clock. */
public record Deadline(long nanoTime) {
  /**
   * The exchange property that gives {@link #nanoTime} to an HTTP endpoint, and marks a delivery.
   */
  public static final String PROPERTY = "batonDeadline";

  public static Deadline in(Duration time) {
    return new Deadline(System.nanoTime() + time.toNanos());
  }

  public static Deadline now() {
    return new Deadline(System.nanoTime());
  }

  public boolean passed() {
    return nanosLeft() <= 0;
  }

  public long nanosLeft() {
    return nanoTime - System.nanoTime();
  }
}
