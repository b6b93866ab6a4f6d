package io.baton.lane;

import io.baton.ledger.Timeline;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Searches the ledger for waiting batches, one pass after another for as long as that is wanted.
 * Any thread may ask for a pass, and one makes them.
 */
abstract class Sweep {
  /** A slower page has met a freeze, and that time must not put the next pass off. */
  private static final long MAX_PAGE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final AtomicBoolean wanted = new AtomicBoolean(true);
  private final AtomicBoolean urgent = new AtomicBoolean();
  private volatile @Nullable Pass pass;
  private Deadline nextPass = Deadline.now();
  private long fruitlessNanos;

  /** Reads from the ledger, and may be repeated if that fails. */
  abstract Pass begin();

  /** May read from the ledger, and be repeated if that fails. */
  abstract void ended(Pass pass);

  /** Asks for another pass. Returns false if one was asked for already. */
  final boolean want() {
    return !wanted.getAndSet(true);
  }

  /** Asks for another pass, with no pause before it. */
  final void hurry() {
    urgent.set(true);
  }

  final boolean isUnderWay() {
    return pass != null;
  }

  final boolean isWanted() {
    return wanted.get();
  }

  final boolean isDue() {
    return pass != null || urgent.get() || (wanted.get() && nextPass.passed());
  }

  /** The next batches of the pass, which begins if none is under way. */
  final List<Timeline.Entry> next(int count) {
    Pass current = pass;
    if (current == null) {
      urgent.set(false);
      wanted.set(false);
      fruitlessNanos = 0;
      current = begin();
      pass = current;
    }
    return current.next(count);
  }

  /** Is told how long a page took that brought no work. */
  final void inVain(long nanos) {
    fruitlessNanos += Math.min(nanos, MAX_PAGE_NANOS);
  }

  /** Ends the pass if it has nothing left, and returns whether it did. */
  final boolean endIfDone() {
    Pass current = pass;
    if (current == null || !current.hasEnded()) {
      return false;
    }
    ended(current);
    pass = null;
    // Fruitless searching takes at most a fifth of the time.
    nextPass = Deadline.in(Duration.ofNanos(4 * fruitlessNanos).plusMillis(50));
    return true;
  }
}
