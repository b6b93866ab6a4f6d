package io.baton.lane;

import io.baton.ledger.Claims;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.StoredMessage;
import java.time.Duration;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A claimed batch on its owner. {@link Lanes} guards every field. */
public final class Lane {
  enum Phase {
    /** Nothing is known to wait. */
    IDLE,
    /** Its head is being read from the ledger. */
    LOADING,
    /** It waits for a handler thread. */
    QUEUED,
    /** Its first messages are in the handler, or the outcome is being recorded. */
    RUNNING,
    /** It waits for the handler's outage to end. */
    HELD,
    /** It backs off after a failure. */
    RESTING,
    CLOSED;

    boolean isActive() {
      return this == QUEUED || this == RUNNING;
    }
  }

  /** What a cached message takes besides its payload. */
  private static final int OVERHEAD_BYTES = 200;

  /** A longer rest is one that the ledger knows of, as it does of any after a failure. */
  private static final Duration BRIEF_REST = Duration.ofSeconds(1);

  final String batch;
  final long epoch;

  /**
   * An announcement from before this group may be of a purged run of the batch, or have a body that
   * has been corrected.
   */
  final long firstGroup;

  final ArrayDeque<StoredMessage> cache = new ArrayDeque<>(2);
  long cachedBytes;
  Phase phase = Phase.IDLE;

  /** When it became idle, or when its rest ends, in nanoseconds. */
  long since = System.nanoTime();

  /** The position of the batch's first unfinished message. */
  long position;

  FailureHistory history;
  Caution caution;
  long avoid;

  /** When its head first had to be tried again, in nanoseconds. Null while it has not. */
  @Nullable Long failingSince;

  /** Whether it has begun a rest since the last review began, whose read may not know of it. */
  boolean restIsNew;

  /** Whether it has rested since its head came up. */
  boolean hasRested;

  /** Whether it is counted among the lanes that rest or retry. */
  boolean troubled;

  /** The ledger may hold messages beyond the cache. */
  boolean behind = true;

  /** Whether the batch belongs on another node, and is here only for one try after failures. */
  boolean guest;

  /** Whether the batch is to be released when its running message ends. */
  boolean leaving;

  int finished;

  /**
   * @param perRound how many of its messages may have been running, if its last owner has crashed
   */
  Lane(Claims.Claim claim, int perRound) {
    BatchHead head = claim.head();
    this.batch = head.batch();
    this.epoch = claim.epoch();
    this.firstGroup = Math.max(head.group(), claim.editedGroup() + 1);
    this.position = head.position();
    this.history = head.history();
    int afterCrash = history.crashes() < FailureHistory.WATCHED ? (perRound + 1) / 2 : 1;
    caution =
        history.crashes() == 0 ? Caution.NONE : new Caution(afterCrash, position + perRound, 0);
    this.avoid = head.avoid();
    Duration failingFor = head.failingFor();
    failingSince = failingFor == null ? null : System.nanoTime() - failingFor.toNanos();
  }

  public String batch() {
    return batch;
  }

  /** Whether its head has failed, with or without using an attempt. */
  public boolean hasFailed() {
    return failingSince != null || history.attempts() > 0;
  }

  boolean keepsFailing() {
    return hasFailed() && !history.parked();
  }

  /** Whether the ledger has the time at which its rest ends. */
  boolean isDated() {
    return hasFailed() || since - System.nanoTime() > BRIEF_REST.toNanos();
  }

  /** Whether it is not parked, and has been retrying its head since before that moment. */
  boolean hasFailedSince(long nanoTime) {
    return failingSince != null && nanoTime - failingSince > 0 && !history.parked();
  }

  /** The most messages that a round with its head may have. A head in trouble goes alone. */
  public int limit() {
    boolean failedAlone = history.attempts() > 0 || (hasFailed() && position >= caution.end());
    return failedAlone || history.parked() || history.bury() ? 1 : caution.limitAt(position);
  }

  /** How many of its messages may go in one round. */
  long run() {
    return Math.min(limit(), caution.runFrom(position));
  }

  /** Moves on to the next message, since the head is finished. */
  void passHead() {
    position++;
    finished++;
    history = FailureHistory.NONE;
    avoid = 0;
    hasRested = false;
    failingSince = null;
  }

  /** The position that may join the cache next (invariant 3). */
  long next() {
    return position + cache.size();
  }

  static int weight(StoredMessage message) {
    return OVERHEAD_BYTES + (message.payload() == null ? 0 : message.bytes());
  }
}
