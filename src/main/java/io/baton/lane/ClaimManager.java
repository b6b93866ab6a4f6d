package io.baton.lane;

import io.baton.ledger.Claims;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.Timeline;
import io.baton.ledger.model.BatchHead;
import io.baton.support.Deadline;
import io.baton.support.Durations;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this node's claims in step with its lanes. It claims announced batches, releases those
 * whose lanes have closed, and has two {@link Sweep}s find the batches that have work and no lane.
 * A review compares the open lanes with the ledger.
 */
public final class ClaimManager {
  private static final int PAGE = 1000;
  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration TICK_WHEN_IDLE = Duration.ofSeconds(1);

  /** A safety net: if some reason to sweep goes unnoticed, a sweep comes after about this long. */
  private static final Duration ROUTINE_SWEEP = Duration.ofSeconds(10);

  private static final Duration LATEST_ROUTINE_SWEEP = Duration.ofMinutes(5);

  private final Tenure tenure;
  private final Ledger ledger;
  private final LedgerRetry retry;
  private final Lanes lanes;
  private final Duration linger;
  private final Runnable wake;
  private final OldestFirst oldest;
  private final DueFirst due;

  /** Closed lanes whose claims are still in the ledger, and whether work may be left in them. */
  private final Map<String, Boolean> releases = new ConcurrentHashMap<>();

  /** Orders this node's claims and releases, so that no release takes an open lane's claim. */
  private final ReentrantLock claiming = new ReentrantLock(true);

  /** A batch to claim in the next step, without waiting for a sweep. */
  private final AtomicReference<@Nullable String> named = new AtomicReference<>();

  /** The batch that was last announced when there was no room for it. */
  private final AtomicReference<@Nullable String> newcomer = new AtomicReference<>();

  private final AtomicBoolean reviewWanted = new AtomicBoolean();
  private Deadline nextNewcomer = Deadline.now();
  private Deadline nextReview = Deadline.now();
  private Deadline nextRoutineSweep = Deadline.in(ROUTINE_SWEEP);

  /** What those pages of the latest pass have cost that brought no work. */
  private long idleNanos;

  /** A pass skips open lanes, so those that opened after a review need another when it ends. */
  private int passesToReview;

  /**
   * @param linger how long an idle batch keeps its lane and its claim
   * @param wake has {@link #step} run without its pause
   */
  public ClaimManager(
      Tenure tenure,
      Ledger ledger,
      LedgerRetry retry,
      Lanes lanes,
      Duration linger,
      Runnable wake) {
    this.tenure = tenure;
    this.ledger = ledger;
    this.retry = retry;
    this.lanes = lanes;
    this.linger = linger;
    this.wake = wake;
    oldest = new OldestFirst(ledger, lanes);
    due = new DueFirst(ledger);
  }

  /**
   * Claims an announcement's batches if there is room for their lanes. Otherwise a sweep finds
   * them.
   *
   * @return the batches that need no lane now, since they are drained or not due
   */
  public Set<String> claimAnnounced(List<String> batches) throws InterruptedException {
    List<String> mine =
        lanes.missing(batches).stream().filter(batch -> tenure.wants(batch, 0)).toList();
    if (mine.isEmpty()) {
      return Set.of();
    }
    // When lanes are scarce, the older batches that the sweep has yet to reach go first.
    boolean othersWait = (oldest.isUnderWay() || oldest.isWanted()) && lanes.areScarce();
    if (!othersWait && lanes.makeRoom(mine.size()) >= mine.size()) {
      return retry.call(() -> claim(mine, true));
    }
    newcomer.set(mine.get(mine.size() - 1));
    return Set.of();
  }

  /** If bad messages fill all lanes and pass for an outage, only a new one can show otherwise. */
  private void admitNewcomer() throws InterruptedException {
    String batch = newcomer.get();
    if (batch != null && nextNewcomer.passed() && lanes.makeRoomForProbe()) {
      newcomer.compareAndSet(batch, null);
      nextNewcomer = Deadline.in(TICK);
      lookForBatches(OldestFirst.EVERYTHING);
      retry.run(() -> claim(List.of(batch), false));
    }
  }

  private Set<String> claim(List<String> candidates, boolean announced) {
    List<String> batches = List.of();
    claiming.lock();
    try {
      batches = lanes.missing(candidates);
      if (batches.isEmpty()) {
        return Set.of();
      }
      Claims.Result result =
          ledger
              .claims()
              .claim(
                  tenure.member(),
                  batches,
                  head -> tenure.wants(head.batch(), head.avoid()),
                  tenure.epoch());
      Set<String> settled = new HashSet<>(result.drained());
      for (Claims.Claim claim : result.won()) {
        releases.remove(claim.head().batch());
        if (claim.head().dueInMillis() > 0) {
          settled.add(claim.head().batch());
        }
      }
      lanes.open(result.won(), announced);
      return settled;
    } catch (RuntimeException e) {
      batches.forEach(batch -> release(batch, Lanes.Left.WORK)); // They may have been committed.
      throw e;
    } finally {
      claiming.unlock();
    }
  }

  /** The claim is given up in the next step. */
  public void release(String batch, Lanes.Left left) {
    boolean handOver = left == Lanes.Left.WORK;
    releases.merge(batch, handOver, Boolean::logicalOr);
    if (left == Lanes.Left.WORK_FOR_LATER) {
      due.want();
    }
    if (handOver || releases.size() == PAGE) {
      wake.run();
    }
  }

  private void flushReleases() {
    claiming.lock();
    try {
      Map<String, Boolean> batches = Map.copyOf(releases);
      if (!batches.isEmpty()) {
        ledger.claims().release(tenure.member(), batches.keySet(), batches.containsValue(true));
        batches.keySet().forEach(releases::remove);
      }
    } finally {
      claiming.unlock();
    }
  }

  /** Has the next step claim this batch if it is free. */
  public void lookFor(String batch) {
    named.set(batch);
    wake.run();
  }

  /** Asks for a pass, since some batch of this group may have work and no lane. */
  public void lookForBatches(long group) {
    oldest.cover(group);
    if (oldest.want()) {
      wake.run();
    }
  }

  /** Asks for both passes and a review, since the ledger may have changed in any way. */
  public void sweep(boolean atOnce) {
    oldest.cover(OldestFirst.EVERYTHING);
    for (Sweep sweep : List.of(oldest, due)) {
      sweep.want();
      if (atOnce) {
        sweep.hurry();
      }
    }
    reviewWanted.set(true);
    wake.run();
  }

  /** Does what is due, and returns the pause before the next step. */
  public Duration step() throws InterruptedException {
    if (nextRoutineSweep.passed()) {
      Duration pause = ROUTINE_SWEEP.plusNanos(50 * idleNanos);
      nextRoutineSweep = Deadline.in(Durations.min(pause, LATEST_ROUTINE_SWEEP));
      if (!ledger.isKnownEmpty()) {
        sweep(false);
      }
    }
    lanes.closeIdle(linger);
    retry.run(this::flushReleases);
    String batch = named.getAndSet(null);
    if (batch != null) {
      retry.run(() -> claim(List.of(batch), false));
    }
    admitNewcomer();
    boolean moreIsDue = takeUpDue();
    boolean moreWaits = takeUpOldest();
    reviewIfWanted();
    if (moreIsDue || moreWaits) {
      return Duration.ZERO;
    }
    if (oldest.isUnderWay() || oldest.isWanted() || due.isUnderWay() || reviewWanted.get()) {
      return TICK.dividedBy(10);
    }
    boolean idle =
        lanes.occupied() == 0
            && releases.isEmpty()
            && !due.isWanted()
            && !due.comesDueWithin(TICK_WHEN_IDLE);
    return idle ? TICK_WHEN_IDLE : TICK;
  }

  private int pageSize() {
    return Math.min(PAGE, lanes.capacity() / 4);
  }

  /** Returns whether the pass can go on at once. */
  private boolean takeUpDue() throws InterruptedException {
    due.lookAtClock();
    int page = pageSize() / 2; // So that it finds room before the other sweep fills it.
    if (!due.isDue() || !lanes.makeRoomForRetries(page)) {
      return false;
    }
    takeUp(due, page, entry -> true, head -> true);
    return !retry.call(due::endIfDone);
  }

  /** Returns whether the pass can go on at once. */
  private boolean takeUpOldest() throws InterruptedException {
    if (!oldest.isDue()) {
      return false;
    }
    int page = pageSize();
    boolean crowded = lanes.makeRoom(page) < page;
    lanes.setCrowded(crowded);
    if (crowded) {
      return false;
    }
    if (!oldest.isUnderWay()) {
      idleNanos = 0;
    }
    boolean all = lanes.haveRoomToRest(); // If not, the other sweep finds the rest when it is due.
    idleNanos +=
        takeUp(
            oldest,
            page,
            entry -> all || !entry.dated(),
            head -> all || (head.dueInMillis() <= 0 && !head.hasFailed()));
    if (!oldest.endIfDone()) {
      return true;
    }
    if (passesToReview > 0) {
      passesToReview--;
      review();
    }
    return false;
  }

  /** Claims one page of a sweep. Returns the time that it took if it brought no work, or else 0. */
  private long takeUp(
      Sweep sweep, int count, Predicate<Timeline.Entry> mayDeserve, Predicate<BatchHead> deserves)
      throws InterruptedException {

    long outages = tenure.outages();
    long start = System.nanoTime();
    List<String> wanted =
        retry.call(() -> sweep.next(count)).stream()
            .filter(entry -> tenure.wants(entry.batch(), entry.avoid()))
            .filter(mayDeserve)
            .map(Timeline.Entry::batch)
            .toList();
    List<String> mine =
        retry.call(() -> ledger.backlog().heads(lanes.missing(wanted))).stream()
            .filter(head -> tenure.wants(head.batch(), head.avoid()))
            .filter(deserves)
            .map(BatchHead::batch)
            .toList();
    long nanos = mine.isEmpty() && tenure.outages() == outages ? System.nanoTime() - start : 0;
    sweep.inVain(nanos);
    retry.run(() -> claim(mine, false));
    return nanos;
  }

  private void reviewIfWanted() throws InterruptedException {
    if (nextReview.passed() && reviewWanted.getAndSet(false)) {
      passesToReview = (oldest.isUnderWay() ? 1 : 0) + (oldest.isWanted() ? 1 : 0);
      review();
    }
  }

  private void review() throws InterruptedException {
    long start = System.nanoTime();
    lanes.review(retry.call(() -> ledger.backlog().heads(lanes.beginReview())));
    Duration cost = Durations.min(Duration.ofNanos(System.nanoTime() - start), TICK);
    nextReview =
        Deadline.in(cost.compareTo(TICK.dividedBy(10)) < 0 ? Duration.ZERO : cost.multipliedBy(4));
  }
}
