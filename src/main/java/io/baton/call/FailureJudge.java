package io.baton.call;

import static io.baton.support.Durations.max;
import static io.baton.support.Durations.min;

import io.baton.config.FailureList;
import io.baton.config.Topic;
import io.baton.lane.Turn;
import io.baton.ledger.SqlErrors;
import io.baton.route.endpoint.Failures;
import java.time.Duration;
import java.util.Optional;

/** Decides whether a failed call counts against its message. */
final class FailureJudge {
  /**
   * The first failures of an outage come before it is known. One that would exhaust its message
   * waits this long for the calls beside it to tell.
   */
  private static final Duration BENEFIT_OF_DOUBT = Duration.ofMillis(500);

  /** A Retry-After is obeyed for this long or for outage.max, so that a wrong one passes. */
  private static final Duration LONGEST_RETRY_AFTER = Duration.ofHours(1);

  private final Topic topic;
  private final HandlerHealth health;
  private final FailureList hopeless;
  private final FailureList ofOutages;

  FailureJudge(Topic topic, HandlerHealth health) {
    this.topic = topic;
    this.health = health;
    hopeless = topic.hopeless();
    ofOutages = topic.outageFailures();
  }

  Judgement judge(Call call, Throwable error) {
    Optional<Duration> asked = FailureKinds.retryAfter(error);
    Duration wait = asked.map(this::bounded).orElse(Duration.ZERO);
    if (!call.alone) {
      return new Judgement(Judgement.Kind.EXCUSED, wait);
    }
    if (FailureKinds.isHopeless(hopeless, error)) {
      return Judgement.HOPELESS;
    }
    Turn turn = call.turn;
    boolean sign =
        FailureKinds.isIn(ofOutages, error)
            && !turn.history().parked()
            && !call.metOwnOutage()
            && health.failed(turn.message().ids(), Failures.describe(error));
    boolean excused =
        (asked.isPresent() || lostToRound(error))
            && turn.failingFor().compareTo(topic.outageMax()) < 0;
    if (sign && !excused && call.attempt() >= topic.settings().retry().attempts()) {
      health.awaitEvidence(min(BENEFIT_OF_DOUBT, Duration.ofNanos(call.deadline.nanosLeft() / 2)));
    }
    return new Judgement(
        excused || health.isInOutage() ? Judgement.Kind.EXCUSED : Judgement.Kind.COUNTED, wait);
  }

  /** A transaction of several messages holds locks in an order that no handler has chosen. */
  private boolean lostToRound(Throwable error) {
    return topic.settings().transactional() && topic.perRound() > 1 && SqlErrors.isConflict(error);
  }

  private Duration bounded(Duration asked) {
    return max(
        topic.settings().retry().delay(), min(asked, max(topic.outageMax(), LONGEST_RETRY_AFTER)));
  }
}
