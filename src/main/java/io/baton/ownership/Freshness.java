package io.baton.ownership;

import java.time.Duration;

/** Whether this node has proved, recently enough, that no other node can have taken over. */
final class Freshness {
  /** No node acts on another's silence sooner than this. */
  static final Duration WINDOW = Duration.ofSeconds(1);

  private volatile long until = System.nanoTime();
  private volatile boolean ended;

  /** A proof has been accepted that was sent at this moment. */
  synchronized void proved(long sentAtNanos) {
    until += Math.max(0, sentAtNanos + WINDOW.toNanos() - until);
    notifyAll();
  }

  boolean isFresh() {
    return !ended && until - System.nanoTime() > 0;
  }

  /** Returns false once it has ended. */
  boolean await() throws InterruptedException {
    if (!isFresh()) {
      synchronized (this) {
        while (!ended && !isFresh()) {
          wait();
        }
      }
    }
    return !ended;
  }

  synchronized void end() {
    ended = true;
    notifyAll();
  }

  boolean hasEnded() {
    return ended;
  }
}
