package io.baton.fault;

import io.baton.demo.Call;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.fault.Findings.Breach;
import io.baton.fault.Findings.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds to {@link Verdict} the rules for order, epochs, positions, repeats and late calls. */
final class Checker {
  /** How long a thawed node may take to send a call that it had begun. */
  private static final Duration AFTER_THAW = Duration.ofSeconds(5);

  private final History history;
  private final Regime regime;
  private final Map<Call, Long> answered = new HashMap<>();
  private final Map<String, Long> firstAnswered = new HashMap<>();
  private final Map<String, Repair> repairs = new HashMap<>();
  private final Map<String, Place> places = new HashMap<>();
  private final List<Breach> breaches = new ArrayList<>();
  private final Set<Call> late = new LinkedHashSet<>();

  /** Where a message belongs. The first of a batch has the rank 1. */
  private record Place(Batch batch, int rank) {}

  private static final class Batch {
    final List<String> ids = new ArrayList<>();
    final TreeMap<Long, Call> firstOfEpoch = new TreeMap<>();
    final Map<Long, Call> lateOfEpoch = new HashMap<>();

    /** Each message's latest call, by epoch. */
    final Map<Long, Map<String, Call>> callsOfEpoch = new HashMap<>();

    Call latest;
    int highestRank;

    Call in(long epoch, String msgId) {
      return callsOfEpoch.getOrDefault(epoch, Map.of()).get(msgId);
    }
  }

  private Checker(History history, Regime regime) {
    this.regime = regime;
    this.history = history;
    for (Handled success : history.handled()) {
      answered.put(success.call(), success.answeredNanos());
      firstAnswered.putIfAbsent(success.call().msgId(), success.answeredNanos());
    }
    history.repairs().forEach(repair -> repairs.put(repair.msgId(), repair));
    Map<String, Batch> batches = new HashMap<>();
    for (Sent message : history.published()) {
      if (!places.containsKey(message.msgId())) {
        Batch batch = batches.computeIfAbsent(message.batchNo(), unused -> new Batch());
        batch.ids.add(message.msgId());
        places.put(message.msgId(), new Place(batch, batch.ids.size()));
      }
    }
  }

  static Findings check(History history) {
    return check(history, Regime.CLAIM);
  }

  static Findings check(History history, Regime regime) {
    Checker checker = new Checker(history, regime);
    history.calls().stream()
        .filter(call -> checker.places.containsKey(call.msgId())) // The verdict names the others.
        .forEach(checker::follow);
    List<Handled> onTime =
        history.handled().stream().filter(h -> !checker.late.contains(h.call())).toList();
    Verdict verdict = Verdict.of(history.expected(), onTime);
    if (regime.turn() > 1) { // It knows no turns, so the rules here judge the order alone.
      verdict = new Verdict(verdict.lost(), verdict.repeated(), List.of(), verdict.foreign());
    }
    return new Findings(verdict, checker.breaches, List.copyOf(checker.late));
  }

  private void follow(Call call) {
    Batch batch = places.get(call.msgId()).batch();
    Call before = batch.latest;
    if (before != null && call.epoch() < before.epoch()) {
      if (wasBegunBeforeFreeze(call, batch)) {
        late.add(call);
      } else {
        breaches.add(new Breach(Rule.EPOCHS_NEVER_FALL, call, before));
      }
      return;
    }
    Call first = batch.firstOfEpoch.computeIfAbsent(call.epoch(), unused -> call);
    long offset = regime.sharesLedger() ? 0 : first.position() - rank(first);
    require(call.position() == rank(call) + offset, Rule.POSITIONS_ARE_CONSECUTIVE, call, before);
    require(call.node().equals(first.node()), Rule.ONE_NODE_TO_AN_EPOCH, call, before);
    require(followsSuccess(call, batch), Rule.EACH_FOLLOWS_A_SUCCESS, call, before);
    require(
        batch.highestRank - rank(call) < regime.turn(),
        Rule.ONLY_THE_LATEST_TURN_IS_REPEATED,
        call,
        before);
    Call own = batch.in(call.epoch(), call.msgId());
    if (own != null) {
      require(mayComeAgain(own), Rule.A_REPEAT_HAS_A_HIGHER_EPOCH, call, own);
      // It may stay the same: a call that fails during an outage is not counted.
      require(call.attempt() >= own.attempt(), Rule.ATTEMPTS_NEVER_FALL, call, own);
    }
    Repair repair = repairs.get(call.msgId());
    if (repair != null && Service.isSpoiled(call)) {
      boolean earlier = call.arrivedNanos() - repair.doneNanos() < 0;
      require(earlier, Rule.NO_OLD_BODY_AFTER_A_REPAIR, call, before);
    }
    batch.callsOfEpoch.computeIfAbsent(call.epoch(), e -> new HashMap<>()).put(call.msgId(), call);
    batch.highestRank = Math.max(batch.highestRank, rank(call));
    batch.latest = call;
  }

  /** The message before it has succeeded, or stands before it in one list. */
  private boolean followsSuccess(Call call, Batch batch) {
    Call before = batch.latest;
    int last = before == null ? 0 : rank(before);
    if (before != null && before.arrivedNanos() == call.arrivedNanos()) {
      return rank(call) == last + 1;
    }
    int ahead = rank(call) - 1;
    while (ahead > 0 && isDiscarded(batch.ids.get(ahead - 1))) {
      ahead--;
    }
    if (ahead == 0) {
      return true;
    }
    if (ahead < last || mayLeaveGap(call, before)) {
      return precedes(firstAnswered.get(batch.ids.get(ahead - 1)), call);
    }
    return ahead == last && precedes(answered.get(before), call);
  }

  /** A stated limit: a leader that returns does not repeat what it had finished. */
  private boolean mayLeaveGap(Call call, Call before) {
    return !regime.sharesLedger() && before != null && call.epoch() > before.epoch();
  }

  private static boolean precedes(Long answeredNanos, Call call) {
    return answeredNanos != null && call.arrivedNanos() - answeredNanos > 0;
  }

  private boolean isDiscarded(String msgId) {
    return repairs.containsKey(msgId) && repairs.get(msgId).discarded();
  }

  /** A transaction can fail after its call has succeeded. {@link Bookings} judges those repeats. */
  private boolean mayComeAgain(Call call) {
    return !answered.containsKey(call) || regime.has(Feature.TRANSACTIONAL);
  }

  /** Such a call is in the turn with which the next owner began, and has not succeeded yet. */
  private boolean wasBegunBeforeFreeze(Call call, Batch batch) {
    int behind = rank(call) - rank(batch.firstOfEpoch.higherEntry(call.epoch()).getValue());
    Call first = batch.firstOfEpoch.getOrDefault(call.epoch(), call);
    Call own = batch.in(call.epoch(), call.msgId());
    Call firstLate = batch.lateOfEpoch.computeIfAbsent(call.epoch(), unused -> call);
    return behind >= 0
        && behind < regime.turn()
        && first.node().equals(call.node())
        && (own == null || mayComeAgain(own))
        && firstLate.arrivedNanos() == call.arrivedNanos()
        && history.freezes().stream().anyMatch(freeze -> explains(freeze, call));
  }

  private boolean explains(Freeze freeze, Call call) {
    return freeze.node().equals(call.node())
        && history.firstSentNanos().get(call.msgId()) - freeze.fromNanos() < 0
        && call.arrivedNanos() - freeze.fromNanos() > 0
        && call.arrivedNanos() - freeze.untilNanos() < AFTER_THAW.toNanos();
  }

  private int rank(Call call) {
    return places.get(call.msgId()).rank();
  }

  private void require(boolean holds, Rule rule, Call call, Call before) {
    if (!holds) {
      breaches.add(new Breach(rule, call, before));
    }
  }
}
