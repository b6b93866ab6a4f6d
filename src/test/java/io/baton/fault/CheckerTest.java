package io.baton.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Sent;
import io.baton.fault.Findings.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Made-up histories of one batch. */
class CheckerTest {
  private final Map<String, Long> sent = new HashMap<>();
  private final List<Call> calls = new ArrayList<>();
  private final List<Handled> handled = new ArrayList<>();
  private final List<Freeze> freezes = new ArrayList<>();
  private final List<Repair> repairs = new ArrayList<>();
  private Regime regime = Regime.CLAIM;
  private int steps = 3;
  private boolean spoiled;
  private long now = 100;

  @Test
  void aTakeoverMayRepeatTheLatestMessageAndAFailedCallMayComeAgain() {
    ok("a", 1, 1, 2);
    ok("b", 2, 2);
    call("b", 2, 3, 3, 1);
    succeed(call("b", 2, 3, 3, 2));

    assertThat(check()).matches(Findings::promisesKept);
    assertThat(check().verdict().repeated()).containsExactly("order-1-2");
  }

  @Test
  void aTakeoverMayRepeatAListInItsOrder() {
    regime = Regime.of("claim", Feature.PER_CALL);
    list("a", 1, 1, 2, 3);
    list("b", 2, 1, 2);
    list("b", 2, 3);

    assertThat(check()).matches(Findings::promisesKept);
  }

  @Test
  void aRepeatMayNotLeaveAMessageOut() {
    regime = Regime.of("claim", Feature.PER_CALL);
    list("a", 1, 1, 2, 3);
    list("b", 2, 1, 3);

    assertThat(check().brokenRules()).containsExactly(Rule.EACH_FOLLOWS_A_SUCCESS);
  }

  @Test
  void aLeaderThatReturnsMayLeaveOutWhatItHadFinished() {
    regime = Regime.of("pinned", Feature.PER_CALL);
    list("a", 1, 1, 2);
    list("b", 2, 1);
    list("a", 3, 3);

    assertThat(check()).matches(Findings::promisesKept);
  }

  @Test
  void aPartOfAFailedListMayNotOvertakeTheRest() {
    regime = Regime.of("claim", Feature.PER_CALL);
    list("a", 1, 1, 2, 3);
    handled.clear();
    list("a", 1, 2);

    assertThat(check().brokenRules()).containsExactly(Rule.EACH_FOLLOWS_A_SUCCESS);
  }

  @Test
  void aFrozenNodeThatNobodyReplacesTakesUntilItsThaw() {
    ok("a", 1, 1);
    Timings.Loss frozen = new Timings.Loss(Kind.LONG_FREEZE, "a", now, true);
    ok("a", 1, 2);
    now = frozen.nanos() + Duration.ofSeconds(14).toNanos();
    ok("a", 1, 3);

    assertThat(Timings.failover(frozen, calls).orElseThrow()).hasSeconds(14);
  }

  @Test
  void aListMayHoldAMessageThatIsDiscardedLater() {
    regime = Regime.of("claim", Feature.PER_CALL);
    list("a", 1, 1, 2, 3);
    handled.clear();
    list("a", 1, 1);
    repairs.add(new Repair("order-1-2", true, now++));
    list("a", 2, 3);

    assertThat(check()).matches(Findings::promisesKept);
  }

  @Test
  void aListMayNotBeginBeforeTheLastIsAnswered() {
    regime = Regime.of("claim", Feature.PER_CALL);
    Call first = call("a", 1, 1, 1, 1);
    list("a", 1, 2, 3);
    succeed(first);

    assertThat(check().brokenRules()).containsExactly(Rule.EACH_FOLLOWS_A_SUCCESS);
  }

  @Test
  void aRepeatGoesBackNoFurtherThanOneTurn() {
    regime = Regime.of("claim", Feature.PER_CALL);
    steps = Regime.ROUND + 1;
    ok("a", 1, IntStream.rangeClosed(1, steps).toArray());
    ok("b", 2, 2);
    assertThat(check()).matches(Findings::promisesKept);

    ok("c", 3, 1);
    assertThat(check().brokenRules()).containsExactly(Rule.ONLY_THE_LATEST_TURN_IS_REPEATED);
  }

  @Test
  void aDiscardedMessageIsNotLostAndGetsNoCallAfterwards() {
    ok("a", 1, 1);
    spoiled = true;
    call("a", 1, 2, 2, 1);
    repairs.add(new Repair("order-1-2", true, now++));
    Call afterwards = call("a", 2, 2, 2, 1);
    spoiled = false;
    ok("a", 2, 3);
    assertThat(check().brokenRules()).containsExactly(Rule.NO_OLD_BODY_AFTER_A_REPAIR);

    calls.remove(afterwards);
    assertThat(check()).matches(Findings::promisesKept);
  }

  @Test
  void aFailoverLastsUntilTheCallWithAHigherEpoch() {
    ok("a", 1, 1);
    long killed = now;
    now += 900;
    ok("b", 2, 2, 3);

    assertThat(Timings.failover(new Timings.Loss(Kind.KILL, "a", killed, true), calls))
        .contains(Duration.ofNanos(900));
    assertThat(Timings.failover(new Timings.Loss(Kind.KILL, "c", killed, true), calls)).isEmpty();
  }

  @Test
  void aStallIsSilentOnlyBetweenTwoReportsOfAProblem() {
    ok("a", 1, 1);
    long free = now - 1;
    now = free + 999;
    ok("a", 1, 2, 3);

    assertThat(Timings.stalls(history(), sent, new TreeSet<>()).get(1).took()).hasNanos(1000);
    assertThat(Timings.stalls(history(), sent, new TreeSet<>(Set.of(free + 300))).get(1))
        .isEqualTo(new Timings.Stall("order-1-2", free + 300, Duration.ofNanos(700)));
  }

  @Test
  void aLossBreaksThePromisesThoughNoCallBreaksARule() {
    ok("a", 1, 1, 2);

    assertThat(check().promisesKept()).isFalse();
  }

  @Test
  void aRepeatNeedsAHigherEpoch() {
    ok("a", 1, 1, 2, 2, 3);

    assertThat(check().brokenRules()).containsExactly(Rule.A_REPEAT_HAS_A_HIGHER_EPOCH);
  }

  @Test
  void aHigherEpochExcusesNoOlderMessage() {
    ok("a", 1, 1, 2);
    ok("b", 2, 1);

    assertThat(check().brokenRules()).contains(Rule.ONLY_THE_LATEST_TURN_IS_REPEATED);
  }

  @Test
  void positionsOwnersAndAttemptsAreChecked() {
    ok("a", 1, 1);
    ok("b", 1, 2);
    call("b", 1, 3, 4, 2);
    call("b", 1, 3, 4, 1);

    assertThat(check().brokenRules())
        .containsExactly(
            Rule.ONE_NODE_TO_AN_EPOCH, Rule.POSITIONS_ARE_CONSECUTIVE, Rule.ATTEMPTS_NEVER_FALL);
  }

  @Test
  void theCallThatAFreezeHeldUpIsCountedApart() {
    takeOverAtStepTwoFromFrozen("a");
    ok("a", 1, 2);

    assertThat(check()).matches(Findings::promisesKept);
    assertThat(check().late()).hasSize(1);
    assertThat(check().verdict().repeated()).isEmpty();
  }

  @Test
  void aFreezeExcusesOneCallOnly() {
    takeOverAtStepTwoFromFrozen("a");
    ok("a", 1, 2, 2);

    assertEpochFell();
  }

  @Test
  void aFreezeExcusesNoLaterMessage() {
    takeOverAtStepTwoFromFrozen("a");
    ok("a", 1, 3);

    assertEpochFell();
  }

  @Test
  void aFreezeExcusesNoOtherNode() {
    takeOverAtStepTwoFromFrozen("c");
    ok("a", 1, 2);

    assertEpochFell();
  }

  @Test
  void aFreezeExcusesNoMessagePublishedDuringIt() {
    takeOverAtStepTwoFromFrozen("a");
    sent.put("order-1-2", freezes.get(0).fromNanos() + 1);
    ok("a", 1, 2);

    assertEpochFell();
  }

  @Test
  void aFreezeExcusesNothingLongAfterIt() {
    takeOverAtStepTwoFromFrozen("a");
    now += Duration.ofMinutes(1).toNanos();
    ok("a", 1, 2);

    assertEpochFell();
  }

  private void assertEpochFell() {
    assertThat(check().brokenRules()).containsExactly(Rule.EPOCHS_NEVER_FALL);
  }

  private void takeOverAtStepTwoFromFrozen(String node) {
    ok("a", 1, 1);
    long from = now++;
    ok("b", 2, 2, 3);
    freezes.add(new Freeze(node, from, now++));
  }

  private void ok(String node, long epoch, int... steps) {
    for (int step : steps) {
      succeed(call(node, epoch, step, step, 1));
    }
  }

  private void succeed(Call call) {
    handled.add(new Handled(call, now++));
  }

  private Call call(String node, long epoch, int step, int position, int attempt) {
    Sent sound = Sent.step("order-1", step);
    Sent message = spoiled ? Service.spoil(sound) : sound;
    sent.putIfAbsent(message.msgId(), 0L);
    Map<String, List<String>> headers =
        Map.of(
            "msgID", List.of(message.msgId()),
            "batchNo", List.of(message.batchNo()),
            "batonNode", List.of(node),
            "batonEpoch", List.of(Long.toString(epoch)),
            "batonPosition", List.of(Integer.toString(position)),
            "batonAttempt", List.of(Integer.toString(attempt)));
    Call call = new Call(headers, message.body().getBytes(UTF_8), now++);
    calls.add(call);
    return call;
  }

  /** The steps in one request. */
  private void list(String node, long epoch, int... steps) {
    long arrived = now;
    for (int step : steps) {
      now = arrived;
      call(node, epoch, step, step, 1);
    }
    calls.subList(calls.size() - steps.length, calls.size()).forEach(this::succeed);
  }

  private History history() {
    return new History(Sent.orders(1, 1, steps), sent, calls, handled, freezes, repairs);
  }

  private Findings check() {
    return Checker.check(history(), regime);
  }
}
