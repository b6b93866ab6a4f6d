package io.baton.fault;

import io.baton.demo.Call;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Verdict;
import io.baton.fault.Findings.Breach;
import io.baton.fault.Findings.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Adds to {@link Verdict} the rules for epochs, positions, repeats and late calls. */
final class Checker {
  /** How long a thawed node may take to send a call that it had begun. */
  private static final Duration AFTER_THAW = Duration.ofSeconds(5);

  private final History history;
  private final Regime regime;
  private final Set<Call> succeeded;
  private final Map<String, Batch> batches = new HashMap<>();
  private final List<Breach> breaches = new ArrayList<>();
  private final Set<Call> late = new LinkedHashSet<>();

  private static final class Batch {
    final TreeMap<Long, Call> firstOfEpoch = new TreeMap<>();
    final Map<Long, Call> lastOfEpoch = new HashMap<>();
    final Set<Long> epochsWithLateCall = new HashSet<>();
    final Set<String> seen = new HashSet<>();
    Call latest;
  }

  private Checker(History history, Regime regime) {
    this.regime = regime;
    this.history = history;
    succeeded = history.handled().stream().map(Handled::call).collect(Collectors.toSet());
  }

  static Findings check(History history) {
    return check(history, Regime.CLAIM);
  }

  static Findings check(History history, Regime regime) {
    Checker checker = new Checker(history, regime);
    history.calls().forEach(checker::follow);
    List<Handled> onTime =
        history.handled().stream().filter(h -> !checker.late.contains(h.call())).toList();
    return new Findings(
        Verdict.of(history.published(), onTime), checker.breaches, List.copyOf(checker.late));
  }

  private void follow(Call call) {
    String key = call.batchNo() == null ? "message " + call.msgId() : "batch " + call.batchNo();
    Batch batch = batches.computeIfAbsent(key, unused -> new Batch());
    Call before = batch.latest;
    if (before != null && call.epoch() < before.epoch()) {
      if (wasBegunBeforeFreeze(call, batch) && batch.epochsWithLateCall.add(call.epoch())) {
        late.add(call);
      } else {
        breaches.add(new Breach(Rule.EPOCHS_NEVER_FALL, call, before));
      }
      return;
    }
    boolean again = before != null && call.msgId().equals(before.msgId());
    long position = (before == null ? 0 : before.position()) + (again ? 0 : 1);
    if (regime.sharesLedger() || (before != null && call.epoch() == before.epoch())) {
      require(call.position() == position, Rule.POSITIONS_ARE_CONSECUTIVE, call, before);
    }
    require(batch.seen.add(call.msgId()) || again, Rule.ONLY_THE_LATEST_IS_REPEATED, call, before);
    if (before != null && call.epoch() == before.epoch()) {
      require(call.node().equals(before.node()), Rule.ONE_NODE_TO_AN_EPOCH, call, before);
      if (again) {
        require(!succeeded.contains(before), Rule.A_REPEAT_HAS_A_HIGHER_EPOCH, call, before);
        // It may stay the same: a call that fails during an outage is not counted.
        require(call.attempt() >= before.attempt(), Rule.ATTEMPTS_NEVER_FALL, call, before);
      }
    }
    batch.firstOfEpoch.putIfAbsent(call.epoch(), call);
    batch.lastOfEpoch.put(call.epoch(), call);
    batch.latest = call;
  }

  /** Such a call is for the message at which the next owner began, and has not succeeded yet. */
  private boolean wasBegunBeforeFreeze(Call call, Batch batch) {
    Call takeover = batch.firstOfEpoch.higherEntry(call.epoch()).getValue();
    Call own = batch.lastOfEpoch.get(call.epoch());
    boolean inTurn =
        own == null
            || (own.node().equals(call.node())
                && !(own.msgId().equals(call.msgId()) && succeeded.contains(own)));
    return inTurn
        && takeover.msgId().equals(call.msgId())
        && takeover.body().equals(call.body())
        && history.freezes().stream().anyMatch(freeze -> explains(freeze, call));
  }

  private boolean explains(Freeze freeze, Call call) {
    Long sent = history.firstSentNanos().get(call.msgId());
    return freeze.node().equals(call.node())
        && sent != null
        && sent - freeze.fromNanos() < 0
        && call.arrivedNanos() - freeze.fromNanos() > 0
        && call.arrivedNanos() - freeze.untilNanos() < AFTER_THAW.toNanos();
  }

  private void require(boolean holds, Rule rule, Call call, Call before) {
    if (!holds) {
      breaches.add(new Breach(rule, call, before));
    }
  }
}
