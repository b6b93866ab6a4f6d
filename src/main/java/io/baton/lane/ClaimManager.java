package io.baton.lane;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.ledger.Claims;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.BatchHead;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this node's claims in step with its lanes. It claims announced batches, releases those
 * whose lanes have closed, and sweeps the ledger for batches that have work and no lane. One walk
 * of a sweep through all waiting batches is a pass. A review compares the open lanes with the
 * ledger.
 */
public final class ClaimManager {
  private static final int PAGE = 1000;
  private static final Duration TICK = Duration.ofMillis(250);

  /** A slower page has met an outage, and that time must not count as the cost of a sweep. */
  private static final long MAX_PAGE_NANOS = MILLISECONDS.toNanos(100);

  /** A safety net: if some reason to sweep goes unnoticed, no batch waits longer than this. */
  private static final Duration ROUTINE_SWEEP = Duration.ofSeconds(10);

  private enum Progress {
    NONE,
    MORE,
    PASS_ENDED
  }

  private final Tenure tenure;
  private final Ledger ledger;
  private final LedgerRetry retry;
  private final Lanes lanes;
  private final Duration linger;
  private final int maxLanes;
  private final Runnable wake;

  /** Closed lanes whose claims are still in the ledger, and whether work may be left in them. */
  private final Map<String, Boolean> releases = new ConcurrentHashMap<>();

  /** Orders this node's claims and releases, so that no release takes an open lane's claim. */
  private final ReentrantLock claiming = new ReentrantLock(true);

  /** A batch to claim in the next step, without waiting for a sweep. */
  private final AtomicReference<@Nullable String> named = new AtomicReference<>();

  private final AtomicBoolean reviewWanted = new AtomicBoolean();
  private final AtomicBoolean passWanted = new AtomicBoolean(true);
  private final AtomicBoolean urgent = new AtomicBoolean();
  private volatile Deadline nextNewcomer = Deadline.now();
  private Deadline nextPass = Deadline.now();
  private Deadline nextRoutineSweep = Deadline.in(ROUTINE_SWEEP);

  /** The last batch that the sweep has seen, or null between two passes. */
  private volatile @Nullable String cursor;

  private long passNanos;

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
    this.maxLanes = lanes.capacity();
    this.wake = wake;
  }

  /**
   * Claims an announcement's batches if there is room for their lanes. Otherwise a sweep finds
   * them.
   *
   * @return the batches in which nothing waits any more, since a sweep was quicker
   */
  public Set<String> claimAnnounced(List<String> batches) throws InterruptedException {
    List<String> mine =
        lanes.missing(batches).stream().filter(batch -> tenure.wants(batch, 0)).toList();
    // When lanes are scarce, the batches that the sweep has yet to reach go first.
    if (!mine.isEmpty()
        && !(cursor != null && lanes.occupied() > maxLanes / 2)
        && lanes.makeRoom(mine.size()) >= mine.size()) {
      return retry.call(() -> claim(mine, true));
    }
    // If bad messages fill all lanes and pass for an outage, only a new one can show otherwise.
    if (!mine.isEmpty() && nextNewcomer.passed() && lanes.makeRoomForProbe()) {
      nextNewcomer = Deadline.in(TICK);
      lookForBatches();
      return retry.call(() -> claim(List.of(mine.get(mine.size() - 1)), true));
    }
    return Set.of();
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
      result.won().forEach(claim -> releases.remove(claim.head().batch()));
      lanes.open(result.won(), announced);
      return result.drained();
    } catch (RuntimeException e) {
      batches.forEach(batch -> release(batch, true)); // The claim may have been committed.
      throw e;
    } finally {
      claiming.unlock();
    }
  }

  /** The claim is given up in the next step. With {@code handOver}, work may be left in it. */
  public void release(String batch, boolean handOver) {
    releases.merge(batch, handOver, Boolean::logicalOr);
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

  /** Asks for a pass, since some batch may have work and no lane. */
  public void lookForBatches() {
    if (!passWanted.getAndSet(true)) {
      wake.run();
    }
  }

  /** Asks for a pass and a review, since the ledger may have changed in any way. */
  public void sweep(boolean atOnce) {
    if (atOnce) {
      urgent.set(true);
    }
    reviewWanted.set(true);
    passWanted.set(true);
    wake.run();
  }

  /** Does what is due, and returns the pause before the next step. */
  public Duration step() throws InterruptedException {
    if (nextRoutineSweep.passed()) {
      nextRoutineSweep = Deadline.in(ROUTINE_SWEEP.plusNanos(50 * passNanos));
      sweep(false);
    }
    lanes.closeIdle(linger);
    retry.run(this::flushReleases);
    String batch = named.getAndSet(null);
    if (batch != null) {
      retry.run(() -> claim(List.of(batch), false));
    }
    Progress progress = sweepOnePage();
    boolean asked = reviewWanted.getAndSet(false);
    if (asked || (progress == Progress.PASS_ENDED && passesToReview > 0)) {
      passesToReview =
          asked ? (cursor != null ? 1 : 0) + (passWanted.get() ? 1 : 0) : passesToReview - 1;
      lanes.review(retry.call(() -> ledger.backlog().heads(lanes.beginReview())));
    }
    if (progress == Progress.MORE) {
      return Duration.ZERO;
    }
    return cursor != null || passWanted.get() ? TICK.dividedBy(10) : TICK;
  }

  private Progress sweepOnePage() throws InterruptedException {
    if (cursor == null && (urgent.getAndSet(false) || (nextPass.passed() && passWanted.get()))) {
      passWanted.set(false);
      cursor = "";
      passNanos = 0;
    }
    String after = cursor;
    if (after == null) {
      return Progress.NONE;
    }
    int page = Math.min(PAGE, maxLanes / 4);
    boolean crowded = lanes.size() + page > maxLanes && lanes.makeRoom(page) < page;
    lanes.setCrowded(crowded);
    if (crowded) {
      return Progress.NONE;
    }
    long start = System.nanoTime();
    List<String> batches = retry.call(() -> ledger.backlog().batches(after, page));
    List<BatchHead> heads = retry.call(() -> ledger.backlog().heads(lanes.missing(batches)));
    List<String> mine = heads.stream().filter(this::deservesLane).map(BatchHead::batch).toList();
    passNanos += mine.isEmpty() ? Math.min(System.nanoTime() - start, MAX_PAGE_NANOS) : 0;
    retry.run(() -> claim(mine, false));
    if (batches.size() == page) {
      cursor = batches.get(page - 1);
      return Progress.MORE;
    }
    cursor = null;
    // Fruitless searching takes at most a fifth of the time.
    nextPass = Deadline.in(Duration.ofNanos(4 * passNanos).plusMillis(50));
    return Progress.PASS_ENDED;
  }

  /** A batch that is backing off can do without a lane until it is due, if lanes are scarce. */
  private boolean deservesLane(BatchHead head) {
    if (!tenure.wants(head.batch(), head.avoid())) {
      return false;
    }
    if (head.dueInMillis() > 0 && lanes.occupied() > maxLanes / 2) {
      passWanted.set(true);
      return false;
    }
    return true;
  }
}
