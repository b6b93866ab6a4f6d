package io.baton.support;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Memory of one kind that a node's topics share. Half is divided evenly, so that no topic can
 * starve another. The other half goes to those that need more.
 */
public final class MemoryPool {
  private final long reserve;
  private final long common;
  private final long most;
  private final AtomicLong lent = new AtomicLong();
  private final AtomicInteger borrowers = new AtomicInteger();

  /**
   * @param most what one topic can make use of
   */
  public MemoryPool(long total, int topics, long most) {
    reserve = total / 2 / topics;
    common = total - reserve * topics;
    this.most = most;
  }

  /** A pool for one user. */
  public static MemoryPool of(long total) {
    return new MemoryPool(total, 1, total);
  }

  public Account open() {
    return new Account();
  }

  /** One user's part. Its owner sets it from one thread at a time, and to 0 at its end. */
  public final class Account {
    private volatile long borrowed;

    private Account() {}

    /** Says how much the owner holds. */
    public void set(long held) {
      long now = Math.max(0, held - reserve);
      if (now != borrowed) {
        lent.addAndGet(now - borrowed);
        borrowers.addAndGet(Long.signum(now) - Long.signum(borrowed));
        borrowed = now;
      }
    }

    /** How much it may hold for now. That can fall below what it holds, when others grow. */
    public long limit() {
      long own = borrowed;
      long fair = common / Math.max(1, borrowers.get() + (own == 0 ? 1 : 0));
      long free = common - (lent.get() - own);
      return Math.min(most, reserve + Math.max(0, Math.min(fair, free)));
    }
  }
}
