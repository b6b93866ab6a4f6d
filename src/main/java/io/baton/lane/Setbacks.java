package io.baton.lane;

import static java.util.Objects.requireNonNullElse;

import io.baton.handler.Failures;
import io.baton.lane.Call.Verdict;
import io.baton.ledger.Database;
import io.baton.ledger.Fenced;
import io.baton.ledger.State;
import io.baton.ledger.Trouble;
import io.baton.message.Envelope;
import io.baton.support.Pipe;
import io.baton.support.Text;
import io.baton.topic.TopicSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.camel.Exchange;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Records a failed call and carries out the retry route's verdict on it. */
final class Setbacks {
  private static final Logger LOG = LoggerFactory.getLogger(Setbacks.class);

  /** For a call that an outage or a stopped route kept from counting. */
  private static final Duration POSTPONEMENT = Duration.ofMillis(500);

  private static final Duration UNTIL_TOLD = Duration.ofDays(36_500);

  private final Tenure tenure;
  private final Plant plant;
  private final Persistence persistence;
  private final Lanes lanes;

  Setbacks(Tenure tenure, Plant plant, Persistence persistence, Lanes lanes) {
    this.tenure = tenure;
    this.plant = plant;
    this.persistence = persistence;
    this.lanes = lanes;
  }

  void postpone(Turn turn) {
    acquit(turn);
    lanes.retry(turn, turn.trouble(), POSTPONEMENT);
  }

  /** Takes back the crash that was recorded ahead of a call which has returned after all. */
  void acquit(Turn turn) {
    try {
      recordCrashes(turn, turn.trouble().crashes());
    } catch (InterruptedException e) {
      LOG.debug("The tenure has ended", e);
    }
  }

  /** Writes nothing for a message that is not watched. */
  void recordCrashes(Turn turn, int crashes) throws InterruptedException {
    if (turn.trouble().crashes() >= Trouble.WATCHED) {
      persistence.run(
          () ->
              plant
                  .ledger()
                  .outcomes()
                  .crashesIfNoReturn(tenure.member(), turn.message(), crashes));
    }
  }

  void failed(Call call, Throwable error) {
    if (Database.isConnectionLost(error)) {
      // The lease may not have noticed yet. If it never does, the fault is the handler's own.
      LockSupport.parkNanos(POSTPONEMENT.toNanos());
    }
    if (DeliverySteps.isNoFailure(error)
        || tenure.outages() != call.outagesBefore
        || !tenure.isFresh()) {
      postpone(call.turn);
      return;
    }
    Verdict verdict = verdict(call, error);
    TopicSettings.Retry retry = plant.topic().settings().retry();
    Duration wait =
        switch (verdict) {
          case RETRY -> backOff(retry, call.attempt());
          case PARK -> retry.maxDelay();
          case MOVE, DEAD_LETTER -> Duration.ZERO;
        };
    write(call.turn, verdict, 0, Failures.describe(error), wait);
  }

  /** Trying it every max-delay would kill a node each time, so only an operator tries it again. */
  void poisoned(Turn turn, int crashes) {
    Call call = new Call(turn, tenure, plant);
    call.hopeless = true;
    var error =
        new IllegalStateException(
            "Nodes keep dying while this message is in the handler, even when it runs alone");
    Verdict verdict =
        verdict(call, error) == Verdict.DEAD_LETTER ? Verdict.DEAD_LETTER : Verdict.PARK;
    write(
        turn,
        verdict,
        crashes,
        Failures.describe(error),
        verdict == Verdict.PARK ? UNTIL_TOLD : Duration.ZERO);
  }

  /** A call that hung, or never began, has not been through the dead-letter channel. */
  private Verdict verdict(Call call, Throwable error) {
    if (call.verdict == null) {
      Exchange exchange = plant.retry().newExchange();
      call.turn.message().ids().setOn(exchange.getMessage());
      exchange.setProperty(Exchange.EXCEPTION_CAUGHT, error);
      Pipe.attach(exchange, Call.class, call);
      plant.retry().send(exchange);
    }
    return requireNonNullElse(call.verdict, Verdict.RETRY);
  }

  static Duration backOff(TopicSettings.Retry retry, int failures) {
    double millis = retry.delay().toMillis() * Math.pow(2, failures - 1);
    return Duration.ofMillis((long) Math.min(millis, (double) retry.maxDelay().toMillis()));
  }

  private void write(Turn turn, Verdict verdict, int crashes, String error, Duration wait) {
    Trouble was = turn.trouble();
    Trouble now =
        new Trouble(
            was.attempts() + 1,
            crashes,
            was.parked() || verdict == Verdict.PARK,
            verdict == Verdict.DEAD_LETTER);
    try {
      plant
          .ledger()
          .outcomes()
          .failed(tenure.member(), turn.message(), now, error, wait, verdict == Verdict.MOVE);
    } catch (Fenced e) {
      tenure.end();
      return;
    } catch (DataAccessException | TransactionException e) {
      LOG.debug("Not counting a failure that came with an outage", e);
      postpone(turn);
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
          plant.topic().name(),
          turn.message().ids(),
          Text.quote(error));
    }
    if (verdict == Verdict.MOVE) {
      lanes.giveUp(turn);
    } else {
      lanes.retry(turn, now, wait);
    }
  }

  /** The dead queue has it before the ledger lets it go, so a crash between repeats it there. */
  void bury(Turn turn, Envelope envelope) throws InterruptedException {

    String reason =
        persistence
            .call(() -> plant.ledger().backlog().lastError(turn.message()))
            .orElse("Given up");
    try {
      plant.dead().put(envelope, reason);
    } catch (IOException e) {
      LOG.debug("The dead queue is away", e);
      postpone(turn);
      return;
    }
    persistence.run(() -> plant.ledger().outcomes().dead(tenure.member(), turn.message()));
    if (tenure.finished(List.of(turn.message()), State.DEAD)) {
      LOG.warn(
          "Moved a message to the dead queue. topic={} {} reason={}",
          plant.topic().name(),
          turn.message().ids(),
          Text.quote(reason));
      lanes.finished(List.of(turn));
    }
  }
}
