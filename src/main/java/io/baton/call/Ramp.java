package io.baton.call;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;

/** Lets the calls rise gradually after an outage: two at once, then twice as many at each step. */
final class Ramp {
  static final Ramp OVER = new Ramp(0, () -> 0);

  private static final long STEP_NANOS = MILLISECONDS.toNanos(250);
  private static final long LOOK_EVERY_MILLIS = 50;

  private final int concurrency;
  private final LongSupplier nanoTime;
  private final long began;
  private final Semaphore places = new Semaphore(0);
  private int limit;
  private volatile boolean over;

  Ramp(int concurrency, LongSupplier nanoTime) {
    this.concurrency = concurrency;
    this.nanoTime = nanoTime;
    began = nanoTime.getAsLong();
  }

  /** Waits for the right to begin a turn. */
  Permit enter() throws InterruptedException {
    while (!over && rise()) {
      if (places.tryAcquire(LOOK_EVERY_MILLIS, MILLISECONDS)) {
        return new Permit(places, 1);
      }
    }
    return Permit.NONE;
  }

  /** Returns whether the limit is still below the topic's concurrency. */
  private synchronized boolean rise() {
    int now = 2 << Math.min(20, (nanoTime.getAsLong() - began) / STEP_NANOS);
    places.release(now - limit);
    limit = now;
    over = limit >= concurrency;
    return !over;
  }
}
