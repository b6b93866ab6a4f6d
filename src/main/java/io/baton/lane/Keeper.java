package io.baton.lane;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.ledger.Claims;
import io.baton.ledger.Head;
import io.baton.ledger.Ledger;
import io.baton.support.Bell;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Keeps the claims in step with the lanes: takes them, releases them, and sweeps for more. */
final class Keeper {
  private static final int PAGE = 1000;
  private static final long TICK_MILLIS = 250;

  /** A page that took longer met an outage, which says nothing of what a sweep costs. */
  private static final long MAX_PAGE_NANOS = MILLISECONDS.toNanos(100);

  /** Nothing is known to need it. It bounds the harm of a hint that went astray. */
  private static final Duration ROUTINE_SWEEP = Duration.ofSeconds(10);

  private enum Progress {
    NONE,
    MORE,
    PASS_ENDED
  }

  private final Tenure tenure;
  private final Ledger ledger;
  private final Persistence persistence;
  private final Lanes lanes;
  private final Duration linger;
  private final int maxLanes;
  private final Bell bell = new Bell();

  /** Closed lanes whose claims are still in the ledger, and whether work may be left in them. */
  private final Map<String, Boolean> releases = new ConcurrentHashMap<>();

  /** Orders this node's claims and releases, so that no release takes an open lane's claim. */
  private final ReentrantLock claiming = new ReentrantLock(true);

  private final AtomicBoolean reviewWanted = new AtomicBoolean();
  private final AtomicBoolean passWanted = new AtomicBoolean(true);
  private final AtomicBoolean urgent = new AtomicBoolean();
  private Deadline nextPass = Deadline.now();

  /** The last batch that the sweep has seen, or null between two passes. */
  private volatile @Nullable String cursor;

  private long passNanos;

  /** A pass skips open lanes, so those that opened after a review need another when it ends. */
  private int passesToReview;

  Keeper(Tenure tenure, Plant plant, Persistence persistence, Lanes lanes) {
    this.tenure = tenure;
    this.ledger = plant.ledger();
    this.persistence = persistence;
    this.lanes = lanes;
    this.linger = plant.linger();
    this.maxLanes = plant.memory().maxLanes();
  }

  /**
   * Claims an announcement's batches as far as there is room. The sweep gets the rest, but for the
   * result: those that turned out to be finished already.
   */
  Set<String> claimAnnounced(List<String> batches) throws InterruptedException {
    List<String> mine =
        lanes.missing(batches).stream().filter(batch -> tenure.wants(batch, 0)).toList();
    // With few lanes to spare, those that the sweep has yet to reach have waited longer.
    if (!mine.isEmpty()
        && !(cursor != null && lanes.occupied() > maxLanes / 2)
        && lanes.makeRoom(mine.size()) >= mine.size()) {
      return persistence.call(() -> claim(mine, true));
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

  void release(String batch, boolean handOver) {
    releases.merge(batch, handOver, Boolean::logicalOr);
    if (handOver || releases.size() == PAGE) {
      bell.ring();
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

  /** Some batch may have work and no lane. */
  void lookForBatches() {
    if (!passWanted.getAndSet(true)) {
      bell.ring();
    }
  }

  /** The ledger may have changed in any way. */
  void sweep(boolean atOnce) {
    if (atOnce) {
      urgent.set(true);
    }
    reviewWanted.set(true);
    passWanted.set(true);
    bell.ring();
  }

  void run() throws InterruptedException {
    Deadline routine = Deadline.in(ROUTINE_SWEEP);
    while (true) {
      if (routine.passed()) {
        routine = Deadline.in(ROUTINE_SWEEP.plusNanos(50 * passNanos));
        sweep(false);
      }
      lanes.closeIdle(linger);
      persistence.run(this::flushReleases);
      Progress progress = sweepOnePage();
      boolean asked = reviewWanted.getAndSet(false);
      if (asked || (progress == Progress.PASS_ENDED && passesToReview > 0)) {
        passesToReview =
            asked ? (cursor != null ? 1 : 0) + (passWanted.get() ? 1 : 0) : passesToReview - 1;
        lanes.review(persistence.call(() -> ledger.backlog().heads(lanes.batches())));
      }
      if (progress != Progress.MORE) {
        bell.await(cursor != null || passWanted.get() ? TICK_MILLIS / 10 : TICK_MILLIS);
      }
    }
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
    List<String> batches = persistence.call(() -> ledger.backlog().batches(after, page));
    List<Head> heads = persistence.call(() -> ledger.backlog().heads(lanes.missing(batches)));
    List<String> mine = heads.stream().filter(this::deservesLane).map(Head::batch).toList();
    passNanos += mine.isEmpty() ? Math.min(System.nanoTime() - start, MAX_PAGE_NANOS) : 0;
    persistence.run(() -> claim(mine, false));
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
  private boolean deservesLane(Head head) {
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
