package io.baton.call;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/** Something that was taken. Any thread may give it back, and only the first time counts. */
final class Permit implements AutoCloseable {
  static final Permit NONE = new Permit(() -> {});

  private final Runnable giveBack;
  private final AtomicBoolean held = new AtomicBoolean(true);

  Permit(Runnable giveBack) {
    this.giveBack = giveBack;
  }

  Permit(Semaphore source, int count) {
    this(() -> source.release(count));
  }

  void release() {
    if (held.get() && held.getAndSet(false)) {
      giveBack.run();
    }
  }

  @Override
  public void close() {
    release();
  }
}
