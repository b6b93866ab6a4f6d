package io.baton.support;

import java.time.Duration;

/** Lets something be logged at most once a minute. */
public final class Throttle {
  private Deadline next = Deadline.now();

  public synchronized boolean allows() {
    boolean due = next.passed();
    if (due) {
      next = Deadline.in(Duration.ofMinutes(1));
    }
    return due;
  }
}
