package io.baton.call;

import io.baton.support.Deadline;
import io.baton.support.MemoryPool;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The memory for a topic's messages that are in the handler, and in no lane's cache. */
final class LargeBodies {
  /** A body below this size needs no reservation: one for each thread is within any heap. */
  private static final int SMALL_BYTES = 64 << 10;

  private static final Duration PATIENCE = Duration.ofMillis(250);

  /** Its holder is served next, so that smaller bodies cannot keep a large one out. */
  private final ReentrantLock first = new ReentrantLock(true);

  private final MemoryPool.Account account;
  private long held;

  LargeBodies(MemoryPool pool) {
    account = pool.open();
  }

  /** Null if there is no room for now. One body always has room. */
  @Nullable Permit reserve(int bytes) throws InterruptedException {
    if (bytes < SMALL_BYTES) {
      return Permit.NONE;
    }
    Deadline deadline = Deadline.in(PATIENCE);
    if (!first.tryLock(deadline.nanosLeft(), TimeUnit.NANOSECONDS)) {
      return null;
    }
    try {
      return take(bytes, deadline);
    } finally {
      first.unlock();
    }
  }

  private synchronized @Nullable Permit take(int bytes, Deadline deadline)
      throws InterruptedException {
    while (held > 0 && held + bytes > account.limit()) {
      if (deadline.passed()) {
        return null;
      }
      TimeUnit.NANOSECONDS.timedWait(this, deadline.nanosLeft());
    }
    add(bytes);
    return new Permit(() -> add(-bytes));
  }

  private synchronized void add(int bytes) {
    held += bytes;
    account.set(held);
    notifyAll();
  }
}
