package io.baton.lane;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.lane.Lane.Phase;
import io.baton.ledger.Backlog;
import io.baton.ledger.Claims;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import io.baton.support.Deadline;
import io.baton.support.MemoryBudget;
import io.baton.support.MemoryPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The lanes of one tenure, and every change of their phase. It does no I/O. */
public final class Lanes {
  /** When batches wait for a lane, a lane makes way after about this many messages. */
  private static final int TURN_WHEN_CROWDED = 32;

  /** A topic may have this many lanes, however little memory there is. */
  private static final int FEWEST = 1000;

  /** What may wait in a batch whose lane has closed. */
  public enum Left {
    NOTHING,
    /** Messages that some node must look for. */
    WORK,
    /** A head that the ledger has a time for, at which this node must look for it. */
    WORK_FOR_LATER
  }

  /** What lanes need from the threads around them. No method may block. */
  public interface Needs {
    void run(Lane lane);

    void load(Lane lane);

    void wake(Lane lane, Duration after);

    void release(String batch, Left left);
  }

  private final Map<String, Lane> lanes = new HashMap<>();
  private final HeldLanes held = new HeldLanes();
  private final Tenure tenure;
  private final LaneCaches caches;
  private final MemoryPool.Account places;
  private final int perRound;
  private final Needs needs;

  /** The lanes that are queued or running. */
  private volatile int active;

  private volatile int queued;
  private int idle;

  /** The lanes that rest or retry. They get about half of all lanes at most. */
  private int troubled;

  /** One failing lane stays however many others rest, so that {@link #failingFor} can tell. */
  private @Nullable Lane witness;

  private boolean crowded;
  private boolean closed;

  public Lanes(Tenure tenure, MemoryBudget memory, int perRound, Needs needs) {
    this.perRound = perRound;
    this.tenure = tenure;
    caches = new LaneCaches(memory.caches());
    places = memory.lanes().open();
    this.needs = needs;
  }

  /** Returns those of the batches that have no lane. */
  public synchronized List<String> missing(Collection<String> batches) {
    return batches.stream().filter(batch -> !lanes.containsKey(batch)).toList();
  }

  /** Returns the batches whose heads a {@link #review} needs. */
  synchronized List<String> beginReview() {
    lanes.values().forEach(lane -> lane.restIsNew = false);
    return batches();
  }

  synchronized List<String> batches() {
    return List.copyOf(lanes.keySet());
  }

  /** How many lanes may be open at once. */
  int capacity() {
    return (int) Math.max(FEWEST, places.limit());
  }

  /** How much the caches may hold together. */
  long maxBytes() {
    return caches.maxBytes();
  }

  /** Whether batches that have not failed fill much of the room that the others leave them. */
  synchronized boolean areScarce() {
    return occupied() - troubled > (capacity() - troubled) / 2;
  }

  /** Whether another batch may keep its lane while it waits. */
  synchronized boolean haveRoomToRest() {
    return troubled <= capacity() / 4;
  }

  public synchronized int size() {
    return lanes.size();
  }

  /** How many lanes have work. Idle ones are not counted, since they make way at once. */
  public synchronized int occupied() {
    return lanes.size() - idle;
  }

  /** How many lanes that are not parked have been retrying one message for longer than this. */
  public synchronized long failingFor(Duration time) {
    long limit = System.nanoTime() - time.toNanos();
    return lanes.values().stream().filter(lane -> lane.hasFailedSince(limit)).count();
  }

  synchronized long freeBytes() {
    return caches.freeBytes();
  }

  /**
   * Opens a lane for each claim (invariant 1).
   *
   * @param announced their messages are about to be offered, so that no read is needed
   */
  synchronized void open(List<Claims.Claim> claims, boolean announced) {
    for (Claims.Claim claim : closed ? List.<Claims.Claim>of() : claims) {
      Lane lane = new Lane(claim, perRound);
      lanes.put(lane.batch, lane);
      places.set(lanes.size());
      idle++;
      lane.guest = !tenure.wants(lane.batch, 0);
      lane.leaving = !tenure.wants(lane.batch, lane.avoid);
      if (claim.head().dueInMillis() > 0 && !lane.history.bury()) {
        rest(lane, Duration.ofMillis(claim.head().dueInMillis()));
      } else if (!announced || lane.leaving) {
        advance(lane);
      }
    }
  }

  /**
   * Gives a lane newly stored messages. Returns false if the batch has no lane.
   *
   * @param latest true if whatever was stored after the slice is still to be announced
   */
  public synchronized boolean offer(Announcement.Slice slice, boolean latest) {
    Lane lane = lanes.get(slice.batch());
    if (lane == null) {
      return false;
    }
    if (slice.group() < lane.firstGroup || lane.phase == Phase.RESTING) {
      lane.behind = true;
    } else {
      if (latest && lane.phase == Phase.IDLE) {
        lane.behind = false; // It was opened for this slice, and need not read.
      }
      slice.messages().forEach(message -> caches.add(lane, message, lanes.size()));
    }
    if (lane.phase == Phase.IDLE || (lane.phase == Phase.LOADING && !lane.cache.isEmpty())) {
      advance(lane);
    }
    return true;
  }

  /** Whether the caller's is the only lane at work. */
  public boolean isAlone() {
    return active == 1;
  }

  /** How many lanes wait for a handler thread. */
  public int queued() {
    return queued;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
  private void move(Lane lane, Phase phase) {
    active += (phase.isActive() ? 1 : 0) - (lane.phase.isActive() ? 1 : 0);
    queued += (phase == Phase.QUEUED ? 1 : 0) - (lane.phase == Phase.QUEUED ? 1 : 0);
    idle += (phase == Phase.IDLE ? 1 : 0) - (lane.phase == Phase.IDLE ? 1 : 0);
    boolean trouble = phase == Phase.RESTING || (phase != Phase.CLOSED && lane.hasFailed());
    troubled += (trouble ? 1 : 0) - (lane.troubled ? 1 : 0);
    lane.troubled = trouble;
    if (lane.phase == Phase.HELD) {
      held.remove(lane);
    }
    lane.phase = phase;
  }

  /** Decides what a lane does next. It has no message out (invariant 4). */
  private void advance(Lane lane) {
    if (lane.leaving) {
      close(lane, true);
    } else if (crowded && lane.finished >= TURN_WHEN_CROWDED && lane.cache.isEmpty()) {
      close(lane, lane.behind);
    } else if (!lane.cache.isEmpty()) {
      move(lane, Phase.QUEUED);
      needs.run(lane);
    } else if (lane.finished > 0 && Ids.isLone(lane.batch)) {
      close(lane, false);
    } else if (lane.behind) {
      move(lane, Phase.LOADING);
      needs.load(lane);
    } else if (lane.guest) {
      close(lane, true);
    } else {
      move(lane, Phase.IDLE);
      lane.since = System.nanoTime();
    }
  }

  private void close(Lane lane, boolean handOver) {
    close(lane, handOver ? Left.WORK : Left.NOTHING);
  }

  private void close(Lane lane, Left left) {
    caches.forget(lane);
    move(lane, Phase.CLOSED);
    lanes.remove(lane.batch);
    places.set(lanes.size());
    needs.release(lane.batch, left);
    if (lanes.isEmpty()) {
      notifyAll();
    }
  }

  /** Returns where to read for each of these lanes that still needs messages. */
  synchronized Map<Lane, Backlog.Cursor> beginLoad(Collection<Lane> candidates) {
    Map<Lane, Backlog.Cursor> cursors = new HashMap<>();
    for (Lane lane : candidates) {
      if (lane.phase == Phase.LOADING) {
        lane.behind = false; // Whatever is stored from here on will be offered, or swept up.
        cursors.put(lane, new Backlog.Cursor(lane.batch, lane.position));
      }
    }
    return cursors;
  }

  /** Takes what was read, where each lane had asked for {@code count} messages. */
  synchronized void loaded(
      Map<Lane, Backlog.Cursor> asked, List<StoredMessage> messages, int count) {
    Map<String, List<StoredMessage>> byBatch =
        messages.stream().collect(Collectors.groupingBy(StoredMessage::batch));
    for (Map.Entry<Lane, Backlog.Cursor> request : asked.entrySet()) {
      Lane lane = request.getKey();
      List<StoredMessage> read = byBatch.getOrDefault(lane.batch, List.of());
      if (lane.phase == Phase.CLOSED || lane.phase == Phase.RESTING) {
        lane.behind = true;
        continue;
      }
      read.forEach(message -> caches.add(lane, message, lanes.size()));
      // A short answer says nothing of the end if the lane has meanwhile finished part of it.
      lane.behind |= read.size() == count || lane.position > request.getValue().position();
      if (lane.phase == Phase.LOADING
          && !read.isEmpty()
          && lane.cache.isEmpty()
          && read.get(0).position() > lane.position) {
        close(lane, true); // Its head is gone from the ledger: claim afresh.
      } else if (lane.phase == Phase.LOADING || lane.phase == Phase.IDLE) {
        advance(lane);
      }
    }
  }

  /**
   * Takes out the first messages of the first lanes of a line, as far as they fit (invariant 2).
   * Those lanes leave the line, and so do any that were closed while they stood in it.
   */
  public synchronized List<Turn> start(Queue<Lane> line, Room room) {
    List<Turn> turns = new ArrayList<>(1);
    for (Lane lane; (lane = line.peek()) != null; line.remove()) {
      if (lane.phase == Phase.QUEUED) {
        List<StoredMessage> messages = room.take(lane);
        if (messages.isEmpty()) {
          break;
        }
        move(lane, Phase.RUNNING);
        turns.add(new Turn(lane, messages, lane.history));
      }
    }
    return turns;
  }

  /** The ledger has recorded these as finished (invariant 2). */
  public synchronized void finished(List<Turn> turns) {
    for (Turn turn : turns) {
      Lane lane = turn.lane();
      if (lane.phase == Phase.RUNNING) {
        for (int i = 0; i < turn.size(); i++) {
          caches.removeHead(lane);
          lane.passHead();
        }
        advance(lane);
      }
    }
  }

  /** The head is to be tried again. Meanwhile the lane holds no thread and no message. */
  public synchronized void retry(Turn turn, FailureHistory history, Duration after) {
    Lane lane = turn.lane();
    if (lane.phase == Phase.RUNNING) {
      lane.history = lane.history.bury() ? history.toBury() : history;
      rest(lane, lane.history.bury() && !turn.history().bury() ? Duration.ZERO : after);
    }
  }

  /** Takes the messages back, to be tried as soon as a thread is free. */
  public synchronized void giveBack(Turn turn) {
    retry(turn, turn.history(), Duration.ZERO);
  }

  /** Marks the messages of a turn that is out, for when they come back. */
  public synchronized void beware(Turn turn, Caution caution) {
    turn.lane().caution = caution;
  }

  /** A {@link #retry} after a failure that has used no attempt. */
  public synchronized void putOff(Turn turn, Duration after) {
    Lane lane = turn.lane();
    lane.failingSince = requireNonNullElse(lane.failingSince, System.nanoTime());
    retry(turn, turn.history(), after);
  }

  /** Whether the turn's call is still wanted, since its batch stays and it was not skipped. */
  public synchronized boolean stillWants(Turn turn) {
    Lane lane = turn.lane();
    return lane.phase == Phase.RUNNING && !lane.leaving && !lane.history.bury();
  }

  /** Takes the head back untried. The lane holds no thread until it is released. */
  public synchronized void hold(Turn turn) {
    if (stillWants(turn)) {
      move(turn.lane(), Phase.HELD);
      held.add(turn.lane());
    } else {
      giveBack(turn);
    }
  }

  public synchronized void releaseHeld() {
    held.all().forEach(this::advance);
  }

  /** Releases the held lane that makes the best probe, if there is one. */
  public synchronized @Nullable Lane releaseProbe(boolean evenFailed) {
    Optional<Lane> probe = held.probe(evenFailed);
    probe.ifPresent(this::advance);
    return probe.orElse(null);
  }

  private void rest(Lane lane, Duration time) {
    if (lane.leaving || time.isZero()) {
      advance(lane);
      return;
    }
    caches.forget(lane);
    move(lane, Phase.RESTING);
    lane.restIsNew = true;
    lane.since = System.nanoTime() + time.toNanos();
    if (witness == null || witness.phase == Phase.CLOSED || !witness.keepsFailing()) {
      witness = lane.keepsFailing() ? lane : null;
    }
    if (!lane.hasRested && !lane.equals(witness) && lane.isDated() && !haveRoomToRest()) {
      evict(lane);
      return;
    }
    lane.hasRested = true;
    if (lane.failingSince == null && lane.history.attempts() > 0) {
      lane.failingSince = System.nanoTime();
    }
    needs.wake(lane, time);
  }

  /** Closes a lane that is idle or resting. */
  private void evict(Lane lane) {
    if (lane.phase == Phase.RESTING && lane.isDated() && !lane.guest) {
      close(lane, Left.WORK_FOR_LATER);
    } else {
      close(lane, lane.behind);
    }
  }

  public synchronized void wake(Lane lane) {
    if (lane.phase == Phase.RESTING && System.nanoTime() - lane.since >= 0) {
      advance(lane);
    }
  }

  /** Gives the batch up, for whichever node should have it to read its state from the ledger. */
  public synchronized void giveUp(Turn turn) {
    if (turn.lane().phase == Phase.RUNNING) {
      close(turn.lane(), true);
    }
  }

  /** Compares the lanes with the ledger, to find lost announcements and operators' commands. */
  synchronized void review(List<BatchHead> heads) {
    for (BatchHead head : heads) {
      Lane lane = lanes.get(head.batch());
      if (lane == null) {
        continue;
      }
      lane.behind = true;
      boolean current = head.position() == lane.position;
      if (current && head.history().bury()) {
        lane.history = lane.history.toBury();
      }
      boolean due =
          current
              && head.dueInMillis() <= 0
              && !lane.restIsNew
              && head.history().attempts() >= lane.history.attempts();
      if (lane.phase == Phase.IDLE && head.position() > lane.position) {
        close(lane, true);
      } else if (lane.phase == Phase.IDLE
          || (lane.phase == Phase.HELD && lane.history.bury())
          || (lane.phase == Phase.RESTING && (due || lane.history.bury()))) {
        advance(lane);
      }
    }
  }

  /** Hands over the batches that should be elsewhere now. */
  public synchronized void rebalance() {
    for (Lane lane : List.copyOf(lanes.values())) {
      lane.leaving = !tenure.wants(lane.batch, lane.avoid);
      lane.guest = !tenure.wants(lane.batch, 0);
      if (lane.leaving && lane.phase != Phase.RUNNING) {
        close(lane, true);
      }
    }
  }

  synchronized void closeIdle(Duration longerThan) {
    long limit = System.nanoTime() - longerThan.toNanos();
    closeSome(lanes.size(), lane -> lane.phase == Phase.IDLE && limit - lane.since > 0);
  }

  /** Closes idle and resting lanes if need be, and returns how many more lanes may open. */
  synchronized int makeRoom(int wanted) {
    if (room() < wanted) {
      // Extra room is made, so that this search need not run for every new lane.
      int target = wanted + capacity() / 10;
      closeSome(target - room(), lane -> lane.phase == Phase.IDLE);
      closeSome(wanted - room(), lane -> lane.phase == Phase.RESTING);
    }
    return room();
  }

  /** Returns whether this many more batches that have failed can have lanes. */
  synchronized boolean makeRoomForRetries(int wanted) {
    closeSome(troubled + wanted - capacity() / 2, lane -> lane.phase == Phase.RESTING);
    return troubled + wanted <= capacity() / 2 && makeRoom(wanted) >= wanted;
  }

  /** Closes a lane that an outage holds, and returns whether there was one. */
  synchronized boolean makeRoomForProbe() {
    Optional<Lane> lane = held.leastUseful();
    lane.ifPresent(one -> close(one, false));
    return lane.isPresent();
  }

  private int room() {
    return Math.max(0, capacity() - lanes.size());
  }

  private void closeSome(int count, Predicate<Lane> which) {
    lanes.values().stream().filter(which).limit(Math.max(0, count)).toList().forEach(this::evict);
  }

  synchronized void setCrowded(boolean crowded) {
    this.crowded = crowded;
  }

  public synchronized void awaitEmpty(Deadline deadline) throws InterruptedException {
    while (!lanes.isEmpty() && !deadline.passed()) {
      NANOSECONDS.timedWait(this, deadline.nanosLeft());
    }
  }

  /** Drops every lane, running or not. Their claims end when the member leaves the ledger. */
  public synchronized void drop() {
    closed = true;
    lanes.values().forEach(caches::forget);
    lanes.values().forEach(lane -> move(lane, Phase.CLOSED));
    lanes.clear();

    places.set(0);
    notifyAll();
  }
}
