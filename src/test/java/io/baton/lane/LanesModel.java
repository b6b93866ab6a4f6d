package io.baton.lane;

import io.baton.lane.Lane.Phase;
import io.baton.lane.ModelLedger.Batch;
import io.baton.ledger.Backlog;
import io.baton.ledger.Claims;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import io.baton.support.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Plays every thread around {@link Lanes}, and a peer node, one random step at a time. Whatever the
 * engine does in several steps takes several here, so that other steps can come between them.
 *
 * <p>There is no routine sweep, which would hide a lane that forgets its work. A batch is swept for
 * only when the engine would have a reason to.
 */
final class LanesModel implements Lanes.Needs {
  private static final long SELF = 1;
  private static final long PEER = 2;
  private static final List<String> BATCHES = List.of("a", "b", "c", "d");

  private final Random random;
  private final ModelLedger ledger = new ModelLedger();
  private final FakeTenure tenure = new FakeTenure(new Member(SELF, "self", "10.0.0.1"));
  private final long budget;
  private final int perRound;
  private final Lanes lanes;

  /** Each of these returns whether it had anything to do. */
  private final List<BooleanSupplier> work =
      List.of(
          this::announce,
          this::loadNext,
          this::start,
          this::succeed,
          this::tellFinished,
          this::endRest,
          this::flushReleases,
          this::sweep,
          this::peerSucceeds);

  private final List<Runnable> troubles = new ArrayList<>();

  private final Set<String> claims = new TreeSet<>();
  private final Set<String> releases = new TreeSet<>();
  private final Set<String> peersBatches = new TreeSet<>();
  private final Set<String> sought = new TreeSet<>();
  private boolean reviewWanted;
  private long covered;

  private final List<Announcement> announcements = new ArrayList<>();
  private final Set<Lane> seen = new LinkedHashSet<>();
  private final LinkedList<Lane> queued = new LinkedList<>();
  private final List<Lane> toLoad = new ArrayList<>();
  private final List<Lane> alarms = new ArrayList<>();
  private final List<Turn> running = new ArrayList<>();
  private final List<Turn> recorded = new ArrayList<>();

  /** What the dispatch, loader and claim threads have yet to do of the job that each has begun. */
  private final List<Runnable> offering = new ArrayList<>();

  private final List<Runnable> loading = new ArrayList<>();
  private final List<Runnable> reviewing = new ArrayList<>();

  LanesModel(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong()); // Close seeds would begin alike.
    budget = pick(List.of(0L, 700L, 3000L, 1L << 20));
    perRound = pick(List.of(1, 1, 3, 50));
    tenure.wanted = (batch, avoid) -> avoid == 0 ? !peersBatches.contains(batch) : avoid == PEER;
    lanes = new Lanes(tenure, MemoryBudget.of(budget, 1), perRound, this);
    List<Runnable> all =
        List.of(
            () -> take(announcements, lost -> {}),
            () -> Collections.shuffle(announcements, random),
            () -> take(announcements, twice -> announcements.addAll(List.of(twice, twice))),
            () -> take(running, this::fail),
            () -> take(running, turn -> lanes.retry(turn, turn.history(), ModelLedger.BACK_OFF)),
            () -> take(running, lanes::giveUp),
            () -> take(running, this::failWithOthers),
            () -> take(running, this::moveToPeer),
            () -> lanes.makeRoom(lanes.capacity() - random.nextInt(BATCHES.size())),
            () -> lanes.closeIdle(ModelLedger.BACK_OFF.negated()),
            () -> lanes.setCrowded(random.nextBoolean()),
            this::rebalance,
            this::peerFails,
            this::order,
            this::purge);
    // Each run has only some kinds of trouble, since the cure for one can hide the harm of another.
    all.stream().filter(trouble -> random.nextBoolean()).forEach(troubles::add);
  }

  /** Takes this many random steps, with new messages and trouble among them. */
  void stir(int steps) {
    for (int i = 0; i < steps; i++) {
      int dice = random.nextInt(20);
      if (dice == 0) {
        store();
      } else if (dice < 5 && !troubles.isEmpty()) {
        pick(troubles).run();
      } else {
        pick(work).getAsBoolean();
      }
      check();
    }
  }

  /** Works until nothing is left to do. All that was stored must then be finished, in order. */
  void settle() {
    for (int round = 0; doAllWorkOnce(); round++) {
      require(round < 10_000, "The work comes to an end");
    }
    for (Batch batch : ledger.batches.values()) {
      require(batch.finished.equals(batch.stored), "All is finished once and in order");
    }
    require(lanes.occupied() == 0, "Without work, every lane is idle");
    require(lanes.freeBytes() == budget, "Without work, no memory is held");
  }

  private boolean doAllWorkOnce() {
    boolean worked = false;
    for (BooleanSupplier step : work) {
      if (step.getAsBoolean()) {
        worked = true;
        check();
      }
    }
    if (!worked && covered < ledger.group) { // The last announcement was lost.
      covered = ledger.group;
      sweepEverything();
      return true;
    }
    return worked;
  }

  private void check() {
    Set<String> accountedFor = new TreeSet<>(lanes.batches());
    require(Collections.disjoint(accountedFor, releases), "1: An open lane's claim stays");
    accountedFor.addAll(releases);
    require(accountedFor.equals(claims), "1: Lanes and claims match");
    seen.removeIf(lane -> lane.phase == Phase.CLOSED);
    long bytes = 0;
    long heads = 0;
    for (Lane lane : seen) {
      long position = lane.position;
      for (StoredMessage message : lane.cache) {
        require(message.position() == position++, "3: A cache is a run from the head");
        bytes += Lane.weight(message);
      }
      heads += lane.cache.isEmpty() ? 0 : Lane.weight(lane.cache.getFirst().withoutPayload());
    }
    require(lanes.freeBytes() == budget - bytes, "Every cached byte is counted");
    require(bytes - heads <= budget, "Only bare heads exceed the memory budget");
  }

  @Override
  public void run(Lane lane) {
    seen.add(lane);
    queued.add(lane);
  }

  @Override
  public void load(Lane lane) {
    seen.add(lane);
    toLoad.add(lane);
  }

  @Override
  public void wake(Lane lane, Duration after) {
    seen.add(lane);
    alarms.add(lane);
  }

  @Override
  public void release(String batch, Lanes.Left left) {
    require(!isOut(batch), "4: A claim is released only between two messages");
    releases.add(batch);
    if (left != Lanes.Left.NOTHING) {
      sought.add(batch);
    }
  }

  private boolean isOut(String batch) {
    return running.stream().anyMatch(turn -> turn.lane().batch.equals(batch))
        || recorded.stream().anyMatch(turn -> turn.lane().batch.equals(batch));
  }

  private void store() {
    ledger.group++;
    List<StoredMessage> group = new ArrayList<>();
    for (int left = 1 + random.nextInt(random.nextInt(20) == 0 ? 60 : 4); left > 0; left--) {
      group.add(ledger.store(pick(BATCHES), random.nextInt(400)));
    }
    if (random.nextInt(10) == 0) {
      group.add(ledger.store(new Ids("lone" + ledger.group, null).batch(), 10));
    }
    announcements.add(Announcement.of(ledger.group, group));
  }

  private boolean announce() {
    if (goOn(offering)) {
      return true;
    }
    if (announcements.isEmpty()) {
      return false;
    }
    Announcement announcement = announcements.remove(0);
    if (announcement.group() > covered + 1) {
      sweepEverything();
    }
    boolean latest = announcement.group() > covered;
    covered = Math.max(covered, announcement.group());
    List<String> batches = announcement.slices().stream().map(Announcement.Slice::batch).toList();
    claim(batches.stream().filter(batch -> tenure.wants(batch, 0)).toList(), true);
    List<String> notOwned = lanes.missing(batches);
    sought.addAll(notOwned);
    announcement.slices().stream()
        .filter(slice -> !notOwned.contains(slice.batch()))
        .forEach(slice -> offering.add(() -> offer(slice, latest)));
    return true;
  }

  private void offer(Announcement.Slice slice, boolean latest) {
    if (!lanes.offer(slice, latest)) {
      sought.add(slice.batch());
    }
  }

  private void claim(Collection<String> batches, boolean announced) {
    List<Claims.Claim> won = new ArrayList<>();
    for (BatchHead head : ledger.heads(lanes.missing(batches))) {
      if (tenure.wants(head.batch(), head.avoid())) {
        claims.add(head.batch());
        releases.remove(head.batch());
        won.add(new Claims.Claim(head, 1, 0));
      }
    }
    lanes.open(won, announced);
  }

  private boolean loadNext() {
    if (goOn(loading)) {
      return true;
    }
    if (toLoad.isEmpty()) {
      return false;
    }
    Set<Lane> asked = new LinkedHashSet<>(toLoad);
    toLoad.clear();
    Map<Lane, Backlog.Cursor> cursors = lanes.beginLoad(asked);
    asked.retainAll(cursors.keySet());
    int count = 1 + random.nextInt(6);
    List<StoredMessage> read = new ArrayList<>();
    loading.add(() -> asked.forEach(lane -> read.addAll(ledger.read(cursors.get(lane), count))));
    Map<Lane, Backlog.Cursor> inOrder = new LinkedHashMap<>(); // So that a seed repeats.
    asked.forEach(lane -> inOrder.put(lane, cursors.get(lane)));
    loading.add(() -> lanes.loaded(inOrder, read, count));
    return true;
  }

  private boolean start() {
    if (queued.isEmpty()) {
      return false;
    }
    Collections.shuffle(queued, random);
    List<Turn> round = lanes.start(queued, new Room(perRound, 1 + random.nextInt(3)));
    require(Turn.count(round) <= perRound, "A round keeps to its limit");
    round.forEach(this::takeTurn);
    return true;
  }

  private void takeTurn(Turn turn) {
    Lane lane = turn.lane();
    Batch batch = ledger.batch(lane.batch);
    List<String> first =
        batch.waiting.stream().limit(turn.size()).map(StoredMessage::msgId).toList();
    require(claims.contains(lane.batch), "1: Only a claimed batch runs");
    require(!isOut(lane.batch), "2: A batch has one turn out at a time");
    require(
        first.equals(turn.messages().stream().map(StoredMessage::msgId).toList()),
        "2: Only the ledger's first messages run");
    require(turn.size() == 1 || turn.history().attempts() == 0, "A failed message goes alone");
    require(!batch.backsOff || batch.history.bury(), "A back-off is waited out");
    require(turn.history().attempts() == batch.history.attempts(), "Attempts are kept");
    require(!turn.history().bury() || batch.history.bury(), "A burial needs an order");
    running.add(turn);
  }

  private boolean succeed() {
    return take(
        running,
        turn -> {
          Turn called = turn.part(0, 1 + random.nextInt(turn.size()));
          called.messages().forEach(ledger.batch(turn.lane().batch)::finish);
          recorded.add(called);
        });
  }

  private void failWithOthers(Turn turn) {
    long end = turn.message().position() + turn.size();
    lanes.beware(turn, new Caution(1 + turn.size() / 2, end, random.nextBoolean() ? end - 1 : 0));
    lanes.giveBack(turn);
  }

  private boolean tellFinished() {
    List<Turn> group = List.copyOf(recorded);
    recorded.clear();
    lanes.finished(group);
    return !group.isEmpty();
  }

  private void fail(Turn turn) {
    Batch batch = ledger.batch(turn.lane().batch);
    batch.fail(random.nextInt(4) > 0, 0);
    lanes.retry(turn, batch.history, batch.backsOff ? ModelLedger.BACK_OFF : Duration.ZERO);
  }

  private void moveToPeer(Turn turn) {
    ledger.batch(turn.lane().batch).fail(false, SELF);
    lanes.giveUp(turn);
  }

  /** Of a lane's alarms, only the last finds that the time has come. */
  private boolean endRest() {
    return take(
        alarms,
        lane -> {
          if (lane.phase == Phase.RESTING && !alarms.contains(lane)) {
            ledger.batch(lane.batch).backsOff = false;
            lane.since = System.nanoTime();
          }
          lanes.wake(lane);
        });
  }

  private boolean flushReleases() {
    if (releases.isEmpty() || !reviewing.isEmpty()) { // One thread does both.
      return false;
    }
    claims.removeAll(releases);
    releases.clear();
    return true;
  }

  private void sweepEverything() {
    sought.addAll(ledger.batches.keySet());
    reviewWanted = true;
  }

  private boolean sweep() {
    if (goOn(reviewing)) {
      return true;
    }
    if (sought.isEmpty() && !reviewWanted) {
      return false;
    }
    List<String> batches = List.copyOf(sought);
    sought.clear();
    claim(batches, false);
    if (reviewWanted) {
      reviewWanted = false;
      List<String> open = lanes.batches();
      List<BatchHead> heads = ledger.heads(open);
      reviewing.add(
          () -> {
            sought.addAll(lanes.missing(open)); // In the engine, the routine sweep finds these.
            lanes.review(heads);
          });
    }
    return true;
  }

  private void rebalance() {
    String batch = pick(BATCHES);
    if (!peersBatches.remove(batch)) {
      peersBatches.add(batch);
    }
    lanes.rebalance();
    sweepEverything();
  }

  private boolean peerSucceeds() {
    return onPeer(batch -> batch.finish(batch.waiting.get(0)));
  }

  private void peerFails() {
    onPeer(batch -> batch.fail(false, PEER));
  }

  /** The peer claims a batch, tries its head, and hands the batch over. */
  private boolean onPeer(Consumer<Batch> attempt) {
    List<BatchHead> heads = ledger.heads(ledger.batches.keySet());
    heads.removeIf(
        head -> claims.contains(head.batch()) || tenure.wants(head.batch(), head.avoid()));
    return take(
        heads,
        head -> {
          attempt.accept(ledger.batch(head.batch()));
          sought.add(head.batch());
        });
  }

  /** An operator has a head tried at once, or buried. */
  private void order() {
    Batch batch = ledger.batch(pick(BATCHES));
    if (!batch.waiting.isEmpty()) {
      batch.backsOff = false;
      batch.history = random.nextBoolean() ? batch.history.toBury() : batch.history;
      sweepEverything();
    }
  }

  /** The ledger forgets a finished batch that has no owner, so its positions begin again. */
  private void purge() {
    String name = pick(BATCHES);
    if (!claims.contains(name) && ledger.batch(name).waiting.isEmpty()) {
      ledger.batch(name).tail = 0;
    }
  }

  private static boolean goOn(List<Runnable> job) {
    if (job.isEmpty()) {
      return false;
    }
    job.remove(0).run();
    return true;
  }

  private <T> boolean take(List<T> from, Consumer<T> action) {
    if (from.isEmpty()) {
      return false;
    }
    action.accept(from.remove(random.nextInt(from.size())));
    return true;
  }

  private <T> T pick(List<T> from) {
    return from.get(random.nextInt(from.size()));
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new AssertionError(rule);
    }
  }
}
