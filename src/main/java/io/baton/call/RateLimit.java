package io.baton.call;

import static io.baton.support.Durations.max;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.config.Rate;
import io.baton.ledger.CallSlots;
import io.baton.ledger.LedgerRetry;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Holds an engine's calls to the topic's rate. Each call needs a slot. The ledger hands them out to
 * all nodes in blocks, which grow while this node uses them up and shrink when it does not.
 */
public final class RateLimit {
  /** The most time that one block covers, unless a single slot is longer. */
  private static final Duration BLOCK = Duration.ofMillis(100);

  /** A slot that is this late is lost, so that a quiet time saves up no burst. */
  private static final long LAPSE_NANOS = BLOCK.toNanos();

  private final Duration interval;
  private final long maxSize;
  private final CallSlots slots;
  private final LedgerRetry retry;

  /** Its holder waits for the next slot. So a node is never more than one block ahead. */
  private final ReentrantLock first = new ReentrantLock(true);

  private long nextSlot;
  private long left;
  private long used;

  public RateLimit(Rate rate, CallSlots slots, LedgerRetry retry) {
    this.slots = slots;
    this.retry = retry;
    interval = rate.interval();
    maxSize = Math.max(1, BLOCK.dividedBy(interval));
  }

  /** When a slot that has just been given is lost. */
  static Deadline lapse() {
    return Deadline.in(BLOCK);
  }

  /** Waits for a slot. Returns false, and takes none, once the call is no longer wanted. */
  boolean await(BooleanSupplier wanted) throws InterruptedException {
    first.lockInterruptibly();
    try {
      while (wanted.getAsBoolean()) {
        long early = nextSlot - System.nanoTime();
        if (left == 0) {
          reserve();
        } else if (early > 0) {
          NANOSECONDS.sleep(Math.min(early, BLOCK.toNanos()));
        } else if (takeDueSlot()) {
          return true;
        }
      }
      return false;
    } finally {
      first.unlock();
    }
  }

  /** Takes a slot if that needs neither a wait nor the ledger. */
  boolean tryNow() {
    if (!first.tryLock()) {
      return false;
    }
    try {
      return left > 0 && nextSlot - System.nanoTime() <= 0 && takeDueSlot();
    } finally {
      first.unlock();
    }
  }

  /** Returns false if the slot has lapsed. */
  private boolean takeDueSlot() {
    boolean inTime = System.nanoTime() - nextSlot < LAPSE_NANOS;
    left--;
    nextSlot += interval.toNanos();
    used += inTime ? 1 : 0;
    return inTime;
  }

  private void reserve() throws InterruptedException {
    long size = Math.max(1, Math.min(maxSize, used + used / 2 + (used > 0 ? 1 : 0)));
    Duration wait =
        retry.call(() -> slots.reserve(interval.multipliedBy(size), max(BLOCK, interval)));
    nextSlot = System.nanoTime() + wait.toNanos();
    left = size;
    used = 0;
  }
}
