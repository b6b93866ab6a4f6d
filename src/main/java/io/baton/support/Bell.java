package io.baton.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/** Wakes a thread that waits for work. A ring before the wait is not lost. */
public final class Bell {
  private boolean rung;

  public synchronized void ring() {
    rung = true;
    notifyAll();
  }

  /** Returns when the bell has rung or the time is up. */
  public synchronized void await(long millis) throws InterruptedException {
    Deadline deadline = Deadline.in(Duration.ofMillis(millis));
    while (!rung && !deadline.passed()) {
      NANOSECONDS.timedWait(this, deadline.nanosLeft());
    }
    rung = false;
  }
}
