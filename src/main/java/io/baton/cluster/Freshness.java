package io.baton.cluster;

import java.time.Duration;

/** Whether this node has proved, recently enough, that no other node can have taken over. */
public final class Freshness {
  /** No node acts on another's silence sooner than this. */
  public static final Duration WINDOW = Duration.ofSeconds(1);

  private volatile long until = System.nanoTime();
  private volatile boolean ended;

  /** Records an accepted renewal or publish. Freshness counts from when it was sent. */
  public synchronized void proved(long sentAtNanos) {
    until += Math.max(0, sentAtNanos + WINDOW.toNanos() - until);
    notifyAll();
  }

  public boolean isFresh() {
    return !ended && until - System.nanoTime() > 0;
  }

  /** Waits until the proof is fresh. Returns false once the tenure has ended. */
  public boolean await() throws InterruptedException {
    if (!isFresh()) {
      synchronized (this) {
        while (!ended && !isFresh()) {
          wait();
        }
      }
    }
    return !ended;
  }

  public synchronized void end() {
    ended = true;
    notifyAll();
  }

  public boolean hasEnded() {
    return ended;
  }
}
