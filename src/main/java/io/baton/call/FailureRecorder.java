package io.baton.call;

import static io.baton.support.Durations.max;

import io.baton.call.Call.Verdict;
import io.baton.lane.Lanes;
import io.baton.lane.Tenure;
import io.baton.lane.TenureEnded;
import io.baton.lane.Turn;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.Outcomes;
import io.baton.ledger.SqlErrors;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Payload;
import io.baton.route.endpoint.Failures;
import io.baton.support.Problems;
import io.baton.support.RouteClient;
import io.baton.support.Text;
import io.baton.support.Throttle;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Counts a failed call against its message, and carries out the retry route's verdict on it. */
public final class FailureRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(FailureRecorder.class);

  /** The wait after a call that does not count, because of an outage or a stopped route. */
  private static final Duration POSTPONEMENT = Duration.ofMillis(500);

  private static final Duration UNTIL_TOLD = Duration.ofDays(36_500);

  private final Tenure tenure;
  private final Handler handler;
  private final Ledger ledger;
  private final Outcomes outcomes;
  private final LedgerRetry retry;
  private final Lanes lanes;
  private final BackOff backOff;
  private final Throttle busyLog = new Throttle();

  public FailureRecorder(
      Tenure tenure, Handler handler, Ledger ledger, LedgerRetry retry, Lanes lanes) {
    this.tenure = tenure;
    this.handler = handler;
    this.ledger = ledger;
    this.outcomes = ledger.outcomes();
    this.retry = retry;
    this.lanes = lanes;
    backOff = new BackOff(handler.topic().settings().retry());
  }

  /** Has the message tried again soon, without using an attempt. */
  void postpone(Turn turn) {
    takeBackCrash(turn);
    lanes.retry(turn, turn.history(), POSTPONEMENT);
  }

  /** Lets the message, and so its batch, wait for its own time. */
  void notDue(Turn turn, Duration wait) throws InterruptedException {
    retry.run(() -> outcomes.notDue(tenure.member(), turn.message(), wait));
    lanes.retry(turn, turn.history(), wait);
  }

  /** Takes back the crash that was recorded ahead of a call which has returned after all. */
  void takeBackCrash(Turn turn) {
    try {
      recordCrashes(turn, turn.history().crashes());
    } catch (TenureEnded | InterruptedException e) {
      LOG.debug("Could not take back a crash", e);
    }
  }

  /** Writes nothing unless the message is under suspicion of having crashed a node. */
  void recordCrashes(Turn turn, int crashes) throws InterruptedException {
    if (turn.history().crashes() >= FailureHistory.WATCHED) {
      retry.run(() -> outcomes.crashesIfNoReturn(tenure.member(), turn.message(), crashes));
    }
  }

  /**
   * Uses up an attempt, unless the failure is excused or came with an outage of Baton's own
   * servers.
   */
  void failed(Call call, Throwable error) {
    if (RouteClient.isStoppedRoute(error)) {
      ledger
          .problems()
          .note(
              Problems.Kind.CALL,
              "Messages wait, since the delivery route or a handler's route is stopped.");
    } else if (SqlErrors.isDemoted(error)) {
      ledger
          .problems()
          .note(
              Problems.Kind.CALL,
              "Messages wait, since the database takes no writes from the handler.");
    } else if (SqlErrors.isConnectionLost(error)) {
      // Gives the lease time to notice an outage. If it sees none, the handler is at fault.
      LockSupport.parkNanos(POSTPONEMENT.toNanos());
    }
    if (DeliverySteps.isNoFailure(error) || SqlErrors.isDemoted(error) || call.metOwnOutage()) {
      postpone(call.turn);
      return;
    }
    Judgement judgement = call.judge(error);
    Duration asked = BackOff.atLeast(judgement.atLeast());
    if (judgement.excuses()) {
      boolean parked = call.turn.history().parked();
      excuse(call.turn, error, max(asked, parked ? backOff.whileParked() : backOff.afterExcused()));
      return;
    }
    Verdict verdict = handler.verdict(call, error);
    Duration wait =
        switch (verdict) {
          case RETRY -> max(asked, backOff.after(call.attempt()));
          case PARK -> max(asked, backOff.whileParked());
          case MOVE -> asked;
          case DEAD_LETTER -> Duration.ZERO;
        };
    write(call.turn, verdict, 0, error, wait);
  }

  private void excuse(Turn turn, Throwable failure, Duration wait) {
    String error = Failures.describe(failure);
    int crashes = turn.history().crashes();
    // What a relieved node's own service asks for does not bind the node that has lent the batch.
    Duration forAll = handler.health().isRelieved() ? Duration.ZERO : wait;
    if (record(
        turn, () -> outcomes.excused(tenure.member(), turn.message(), crashes, error, forAll))) {
      if (!handler.health().isDown() && busyLog.allows()) {
        LOG.info(
            "The handler has asked for a wait, which uses no attempt. topic={} error={}",
            handler.topic().name(),
            Text.quote(error));
      }
      lanes.putOff(turn, wait);
    }
  }

  /** Returns false if the ledger has not taken it, in which case the turn is over. */
  private boolean record(Turn turn, Runnable failure) {
    try {
      failure.run();
      return true;
    } catch (Fenced e) {
      tenure.end();
    } catch (DataAccessException e) {
      ledger.noteIfRefusal(e);
      LOG.debug("Not counting a failure that came with an outage", e);
      postpone(turn);
    }
    return false;
  }

  /** Parks or buries a message that keeps killing nodes. Only an operator can have it retried. */
  void poisoned(Turn turn, int crashes) {
    Call call = handler.newCall(turn, tenure);
    call.judgement = Judgement.HOPELESS;
    var error =
        new IllegalStateException(
            "Nodes keep dying while this message is in the handler, even when it runs alone");
    Verdict verdict =
        handler.verdict(call, error) == Verdict.DEAD_LETTER ? Verdict.DEAD_LETTER : Verdict.PARK;
    write(turn, verdict, crashes, error, verdict == Verdict.PARK ? UNTIL_TOLD : Duration.ZERO);
  }

  private void write(Turn turn, Verdict verdict, int crashes, Throwable failure, Duration wait) {
    String error = Failures.describe(failure);
    FailureHistory was = turn.history();
    FailureHistory now =
        new FailureHistory(
            was.attempts() + 1,
            crashes,
            was.parked() || verdict == Verdict.PARK,
            verdict == Verdict.DEAD_LETTER);
    boolean elsewhere = verdict == Verdict.MOVE;
    if (!record(
        turn,
        () -> outcomes.failed(tenure.member(), turn.message(), now, error, wait, elsewhere))) {
      return;
    }
    if (!was.parked()) {
      String next =
          switch (verdict) {
            case RETRY -> "trying again in " + wait.toMillis() + " ms";
            case MOVE -> "another node tries next";
            case PARK -> "the batch is parked";
            case DEAD_LETTER -> "it goes to the dead queue";
          };
      LOG.warn(
          "Attempt {} failed; {}. topic={} {} error={}",
          now.attempts(),
          next,
          handler.topic().name(),
          turn.message().ids(),
          Text.quote(error));
    }
    if (now.bury() || (now.parked() && !was.parked())) {
      tellHook(turn, now.bury(), failure);
    }
    if (elsewhere) {
      lanes.giveUp(turn);
    } else {
      lanes.retry(turn, now, wait);
    }
  }

  private void tellHook(Turn turn, boolean dead, Throwable failure) {
    ExhaustedHook hook = handler.afterExhausted();
    try {
      if (hook != null) {
        Optional<Payload> payload = retry.call(() -> ledger.backlog().payload(turn.message()));
        if (payload.isPresent()) {
          hook.tell(turn, payload.get().envelope(), dead, failure);
        }
      }
    } catch (TenureEnded | InterruptedException e) {
      LOG.debug("Could not run the hook", e);
    }
  }
}
