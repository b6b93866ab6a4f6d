package io.baton.lane;

import io.baton.ledger.Head;
import io.baton.ledger.Stored;
import io.baton.ledger.Trouble;
import java.util.ArrayDeque;

/** A claimed batch on its owner. {@link Lanes} guards every field. */
final class Lane {
  enum Phase {
    /** Nothing is known to wait. */
    IDLE,
    /** Its head is being read from the ledger. */
    LOADING,
    /** It waits for a handler thread. */
    QUEUED,
    /** Its head is in the handler, or the outcome is being recorded. */
    RUNNING,
    /** It backs off after a failure. */
    RESTING,
    CLOSED;

    boolean isActive() {
      return this == QUEUED || this == RUNNING;
    }
  }

  /** What a cached message takes besides its payload. */
  private static final int OVERHEAD_BYTES = 200;

  final String batch;
  final long epoch;

  /** An announcement from before this group may be of an earlier, purged run of the batch. */
  final long firstGroup;

  final ArrayDeque<Stored> cache = new ArrayDeque<>(2);
  long cachedBytes;
  Phase phase = Phase.IDLE;

  /** When it became idle, or when its rest ends, in nanoseconds. */
  long since = System.nanoTime();

  /** The head's. */
  long position;

  Trouble trouble;
  long avoid;

  /** The ledger may hold messages beyond the cache. */
  boolean behind = true;

  /** It is here for one try in place of the node that it should be on. */
  boolean guest;

  /** It is to be released when its running message ends. */
  boolean leaving;

  int finished;

  Lane(Head head, long epoch) {
    this.batch = head.batch();
    this.epoch = epoch;
    this.firstGroup = head.group();
    this.position = head.position();
    this.trouble = head.trouble();
    this.avoid = head.avoid();
  }

  /** The position that may join the cache next (invariant 3). */
  long next() {
    return position + cache.size();
  }

  static int weight(Stored message) {
    return OVERHEAD_BYTES + (message.payload() == null ? 0 : message.bytes());
  }
}
