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
import org.junit.jupiter.api.Test;

/** Made-up histories of one batch of three steps. */
class CheckerTest {
  private final Map<String, Long> sent = new HashMap<>();
  private final List<Call> calls = new ArrayList<>();
  private final List<Handled> handled = new ArrayList<>();
  private final List<Freeze> freezes = new ArrayList<>();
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

    assertThat(check().brokenRules()).contains(Rule.ONLY_THE_LATEST_IS_REPEATED);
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
    Sent message = Sent.step("order-1", step);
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

  private Findings check() {
    return Checker.check(new History(Sent.orders(1, 1, 3), sent, calls, handled, freezes));
  }
}
