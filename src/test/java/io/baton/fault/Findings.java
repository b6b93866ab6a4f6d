package io.baton.fault;

import io.baton.demo.Call;
import io.baton.demo.Verdict;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What the checker found.
 *
 * @param verdict on all calls but the late ones
 * @param late calls that a freeze held up until their batch had moved on, which is a stated limit
 */
record Findings(Verdict verdict, List<Breach> breaches, List<Call> late) {
  private static final int EXAMPLES = 10;

  /** The rules beyond those of {@link Verdict}. */
  enum Rule {
    EPOCHS_NEVER_FALL,
    ONE_NODE_TO_AN_EPOCH,
    POSITIONS_ARE_CONSECUTIVE,
    EACH_FOLLOWS_A_SUCCESS,
    ONLY_THE_LATEST_TURN_IS_REPEATED,
    A_REPEAT_HAS_A_HIGHER_EPOCH,
    ATTEMPTS_NEVER_FALL,
    NO_OLD_BODY_AFTER_A_REPAIR
  }

  /** A call that broke a rule, and its batch's call before it, if there was one. */
  record Breach(Rule rule, Call call, Call before) {
    @Override
    public String toString() {
      return rule + " is broken by " + call + (before == null ? "" : " after " + before);
    }
  }

  boolean promisesKept() {
    return verdict.isCleanButForRepeats() && breaches.isEmpty();
  }

  List<Rule> brokenRules() {
    return breaches.stream().map(Breach::rule).distinct().toList();
  }

  @Override
  public String toString() {
    return "%s, %d late, %d against the rules".formatted(verdict, late.size(), breaches.size())
        + breaches.stream().limit(EXAMPLES).map(b -> "\n  " + b).collect(Collectors.joining());
  }
}
