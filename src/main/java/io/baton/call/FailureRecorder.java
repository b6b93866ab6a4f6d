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
import io.baton.ledger.model.Setback;
import io.baton.ledger.model.StoredMessage;
import io.baton.route.endpoint.Failures;
import io.baton.support.Deadline;
import io.baton.support.Inbox;
import io.baton.support.Loop;
import io.baton.support.Problems;
import io.baton.support.RouteClient;
import io.baton.support.Text;
import io.baton.support.Throttle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Counts a failed call against its message, and carries out the retry route's verdict on it. Like
 * finishes, failures share a commit with all that came while the last one ran.
 */
public final class FailureRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(FailureRecorder.class);

  /** The wait after a call that does not count, because of an outage or a stopped route. */
  private static final Duration POSTPONEMENT = Duration.ofMillis(500);

  private static final Duration UNTIL_TOLD = Duration.ofDays(36_500);

  private static final int MAX_GROUP = 2000;

  /**
   * What the ledger is to know of a turn, and what follows once it does.
   *
   * @param asked the end of the wait that the service has asked for, which may have passed
   */
  private record Pending(Turn turn, Setback setback, Deadline asked, Runnable then) {}

  private final Inbox<Pending> waiting;
  private final Tenure tenure;
  private final Handler handler;
  private final Ledger ledger;
  private final Outcomes outcomes;
  private final LedgerRetry retry;
  private final Lanes lanes;
  private final BackOff backOff;
  private final Throttle busyLog = new Throttle();

  public FailureRecorder(
      Tenure tenure,
      Handler handler,
      Ledger ledger,
      LedgerRetry retry,
      Lanes lanes,
      Function<Loop.Step, Loop> loops) {
    waiting = new Inbox<>(loops, this::commitAll);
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
  void notDue(Turn turn, Duration wait) {
    var setback = new Setback(Setback.Kind.NOT_DUE, turn.message(), turn.history(), "", wait);
    Runnable then = () -> lanes.retry(turn, turn.history(), wait);
    record(new Pending(turn, setback, Deadline.now(), then), false);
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

  /** Whether the call has failed for a stopped route, or with an outage of Baton's own servers. */
  boolean isBatonsFault(Call call, Throwable error) {
    ledger.handlerSession().examine(error);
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
    return DeliverySteps.isNoFailure(error) || SqlErrors.isDemoted(error) || call.metOwnOutage();
  }

  /** Uses up an attempt of a message that was alone, unless the failure is excused. */
  void failed(Call call, Throwable error) {
    boolean batonsFault = isBatonsFault(call, error);
    if (batonsFault && FailureKinds.retryAfter(error).isEmpty()) {
      postpone(call.turn);
      return;
    }
    Judgement judgement = call.judge(error);
    Duration asked = BackOff.atLeast(judgement.atLeast());
    if (batonsFault || judgement.excuses()) {
      excuse(call.turn, error, asked);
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
    write(call.turn, verdict, 0, error, wait, asked);
  }

  /**
   * Has the message tried again, with its error noted and no attempt used.
   *
   * @param asked the wait that the service has asked for, or zero
   */
  void excuse(Turn turn, Throwable failure, Duration asked) {
    String error = Failures.describe(failure);
    if (!handler.health().isDown() && busyLog.allows()) {
      LOG.info(
          "The handler is busy, so a message waits and uses no attempt. topic={} error={}",
          handler.topic().name(),
          Text.quote(error));
    }
    record(excused(turn, error, asked), false);
  }

  private Pending excused(Turn turn, String error, Duration asked) {
    Duration wait =
        max(asked, turn.history().parked() ? backOff.whileParked() : backOff.afterExcused());
    // What a relieved node's own service asks for does not bind the node that has lent the batch.
    Duration forAll = handler.health().isRelieved() ? Duration.ZERO : wait;
    var setback = new Setback(Setback.Kind.EXCUSED, turn.message(), turn.history(), error, forAll);
    return new Pending(turn, setback, Deadline.in(asked), () -> lanes.putOff(turn, wait));
  }

  /**
   * Commits on the caller's thread in the same cases as {@link FinishRecorder#handled} does.
   *
   * @param slow whether what follows may take long, and so must not hold up other commits
   */
  private void record(Pending failure, boolean slow) {
    if (slow || lanes.isAlone() || failure.turn().history().crashes() >= FailureHistory.WATCHED) {
      commit(List.of(failure));
    } else {
      waiting.add(failure);
    }
  }

  private void commitAll(Pending first, BlockingQueue<Pending> following) {
    List<Pending> group = new ArrayList<>(List.of(first));
    following.drainTo(group, MAX_GROUP);
    commit(group);
  }

  private void commit(List<Pending> group) {
    try {
      outcomes.setBack(tenure.member(), group.stream().map(Pending::setback).toList());
    } catch (Fenced e) {
      tenure.end();
      return;
    } catch (DataAccessException e) {
      if (ledger.noteIfRefusal(e) && group.size() > 1) { // It may refuse only one of them.
        group.forEach(failure -> commit(List.of(failure)));
      } else {
        LOG.debug("Not counting failures that came with an outage", e);
        group.forEach(this::missed);
      }
      return;
    }
    group.forEach(failure -> failure.then().run());
  }

  /** A failure that the ledger has missed does not count, but it must learn of an asked wait. */
  @SuppressWarnings("FutureReturnValueIgnored") // Once the engine has closed, nobody reads it.
  private void missed(Pending failure) {
    Turn turn = failure.turn();
    if (failure.asked().passed() || !lanes.stillWants(turn)) {
      postpone(turn);
      return;
    }
    Pending again =
        excused(turn, failure.setback().error(), Duration.ofNanos(failure.asked().nanosLeft()));
    handler.pool().schedule(() -> waiting.add(again), POSTPONEMENT);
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
    Duration wait = verdict == Verdict.PARK ? UNTIL_TOLD : Duration.ZERO;
    write(turn, verdict, crashes, error, wait, Duration.ZERO);
  }

  private void write(
      Turn turn, Verdict verdict, int crashes, Throwable failure, Duration wait, Duration asked) {
    String error = Failures.describe(failure);
    FailureHistory was = turn.history();
    FailureHistory now =
        new FailureHistory(
            was.attempts() + 1,
            crashes,
            was.parked() || verdict == Verdict.PARK,
            verdict == Verdict.DEAD_LETTER);
    boolean elsewhere = verdict == Verdict.MOVE;
    ExhaustedHook hook =
        now.bury() || (now.parked() && !was.parked()) ? handler.afterExhausted() : null;
    Setback.Kind kind = elsewhere ? Setback.Kind.MOVED : Setback.Kind.COUNTED;
    Setback setback = new Setback(kind, turn.message(), now, error, wait);
    Runnable then =
        () -> {
          if (!was.parked() && ledger.problems().log().allows()) {
            log(setback, verdict);
          }
          if (hook != null) {
            tell(hook, turn, now.bury(), failure);
          }
          if (elsewhere) {
            lanes.giveUp(turn);
          } else {
            lanes.retry(turn, now, wait);
          }
        };
    record(new Pending(turn, setback, Deadline.in(asked), then), hook != null);
  }

  private void log(Setback failure, Verdict verdict) {
    String next =
        switch (verdict) {
          case RETRY -> "trying again in " + failure.delay().toMillis() + " ms";
          case MOVE -> "another node tries next";
          case PARK -> "the batch is parked";
          case DEAD_LETTER -> "it goes to the dead queue";
        };
    LOG.warn(
        "Attempt {} failed; {}. topic={} {} error={}",
        failure.history().attempts(),
        next,
        handler.topic().name(),
        failure.message().ids(),
        Text.quote(failure.error()));
  }

  private void tell(ExhaustedHook hook, Turn turn, boolean dead, Throwable failure) {
    try {
      StoredMessage message = turn.message();
      Payload payload =
          retry.call(() -> ledger.backlog().payloads(List.of(message))).get(message.msgId());
      if (payload != null) {
        hook.tell(turn, payload.envelope(), dead, failure);
      }
    } catch (TenureEnded | InterruptedException e) {
      LOG.debug("Could not run the hook", e);
    }
  }
}
