package io.baton.call;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Permits taken from a semaphore. Any thread may give them back, and only the first time counts.
 */
final class Permit implements AutoCloseable {
  static final Permit NONE = new Permit(new Semaphore(0), 0);

  private final Semaphore source;
  private final AtomicInteger held;

  Permit(Semaphore source, int count) {
    this.source = source;
    this.held = new AtomicInteger(count);
  }

  void release() {
    int count = held.get();
    if (count > 0 && held.compareAndSet(count, 0)) {
      source.release(count);
    }
  }

  @Override
  public void close() {
    release();
  }
}
