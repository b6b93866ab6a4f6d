package io.baton.lane;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.Database;
import io.baton.ledger.Fenced;
import io.baton.ledger.Outcomes;
import io.baton.ledger.Payload;
import io.baton.ledger.Trouble;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.support.Deadline;
import io.baton.support.Pipe;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** Takes a lane's head through the delivery route, on a handler thread. */
final class Courier {
  /** A message that was running at this many crashes runs with no other call in the process. */
  private static final int ALONE = Trouble.WATCHED + 1;

  /** One more crash leaves no doubt. */
  private static final int POISON = ALONE + 1;

  /** So that a message which always hangs cannot take one thread after another. */
  private static final int MAX_HUNG_PER_BATCH = 2;

  private static final Duration COMMIT_PATIENCE = Duration.ofSeconds(10);

  private final Tenure tenure;
  private final Plant plant;
  private final Persistence persistence;
  private final Lanes lanes;
  private final Finisher finisher;
  private final Setbacks setbacks;

  Courier(Tenure tenure, Plant plant, Persistence persistence, Lanes lanes, Finisher finisher) {
    this.tenure = tenure;
    this.plant = plant;
    this.persistence = persistence;
    this.lanes = lanes;
    this.finisher = finisher;
    this.setbacks = new Setbacks(tenure, plant, persistence, lanes);
  }

  void deliver(Lane lane) {
    Turn turn = null;
    try {
      if (tenure.awaitFresh() && (turn = lanes.start(lane)) != null) {
        deliver(turn);
      }
    } catch (InterruptedException e) {
      if (turn != null) { // Usually the tenure has ended, and this does nothing.
        setbacks.postpone(turn);
      }
    } catch (RuntimeException | Error e) {
      LoggerFactory.getLogger(Courier.class)
          .error("A delivery broke off. topic={}", plant.topic().name(), e);
      if (turn != null) {
        lanes.giveUp(turn);
      }
    }
  }

  private void deliver(Turn turn) throws InterruptedException {
    Trouble trouble = turn.trouble();
    if (!trouble.bury() && trouble.crashes() >= POISON) {
      setbacks.poisoned(turn, ALONE);
    } else if (!trouble.bury()
        && plant.calls().hungOn(turn.message().batch()) >= MAX_HUNG_PER_BATCH) {
      setbacks.failed(
          new Call(turn, tenure, plant),
          new TimeoutException("Earlier calls for this batch still hang past their timeout"));
    } else if (turn.message().payload() != null) {
      deliver(turn, turn.message().payload(), () -> {});
    } else {
      fetchAndDeliver(turn);
    }
  }

  private void fetchAndDeliver(Turn turn) throws InterruptedException {
    Runnable giveBack = plant.calls().reserve(turn.message().bytes());
    if (giveBack == null) {
      lanes.retry(turn, turn.trouble(), Duration.ofMillis(100)); // Frees the thread for others.
      return;
    }
    try {
      Optional<Payload> payload =
          persistence.call(() -> plant.ledger().backlog().payload(turn.message()));
      if (payload.isPresent()) {
        deliver(turn, payload.get(), giveBack);
      } else {
        lanes.giveUp(turn);
      }
    } finally {
      giveBack.run();
    }
  }

  private void deliver(Turn turn, Payload payload, Runnable giveBack) throws InterruptedException {
    if (turn.trouble().bury()) {
      setbacks.bury(turn, payload.envelope());
      return;
    }
    int crashes = turn.trouble().crashes();
    Runnable leave = Calls.enter(crashes >= ALONE);
    try {
      setbacks.recordCrashes(turn, crashes + 1);
      if (tenure.awaitFresh()) { // Invariant 5.
        Call call = new Call(turn, tenure, plant);
        call.onHang =
            () -> {
              leave.run();
              giveBack.run();
              setbacks.failed(call, call.timeout());
            };
        call(call, payload);
      }
    } finally {
      leave.run();
    }
  }

  private void call(Call call, Payload payload) throws InterruptedException {
    Turn turn = call.turn;
    Exchange exchange = exchange(call, payload.envelope());
    TransactionTemplate transactions = plant.transactions();
    Outcome outcome =
        transactions == null ? route(call, exchange) : transact(transactions, call, exchange);
    if (outcome.error() != null) {
      setbacks.failed(call, outcome.error());
    } else if (!outcome.handled()) {
      return;
    } else if (transactions != null) {
      lanes.finished(List.of(turn));
    } else if (lanes.isAlone() || turn.trouble().crashes() >= Trouble.WATCHED) {
      // Nothing could share the commit, or it must come before the next suspect can crash.
      finisher.commitNow(turn);
    } else {
      finisher.add(turn);
    }
  }

  /** Neither handled nor failed means that the turn has been dealt with. */
  private record Outcome(boolean handled, @Nullable Throwable error) {
    static final Outcome HANDLED = new Outcome(true, null);
    static final Outcome DEALT_WITH = new Outcome(false, null);
  }

  private Exchange exchange(Call call, Envelope envelope) {
    Exchange exchange = plant.delivery().newExchange();
    new Headers(envelope).showOn(exchange);
    Message message = exchange.getMessage();
    call.turn.message().ids().setOn(message);
    message.setHeader("batonPosition", call.turn.message().position());
    message.setHeader("batonEpoch", call.turn.lane().epoch);
    message.setHeader("batonNode", tenure.member().nodeId());
    message.setHeader("batonAttempt", call.attempt());
    exchange.setProperty(Deadline.PROPERTY, call.deadline.nanoTime());
    Pipe.attach(exchange, Call.class, call);
    return exchange;
  }

  private Outcome route(Call call, Exchange exchange) {
    Throwable error;
    long start = System.nanoTime();
    LogContext.open(plant.topic(), call.turn.message().ids());
    plant.calls().begin(call);
    try {
      plant.delivery().send(exchange);
      error = DeliverySteps.failure(exchange);
    } catch (Error e) {
      error = e;
    }
    LogContext.close();
    boolean inTime = plant.calls().end(call);
    error = call.wasInterrupted() ? call.timeout() : error;
    plant.times().record(start, error);
    if (!inTime) {
      return Outcome.DEALT_WITH;
    }
    return error == null ? Outcome.HANDLED : new Outcome(false, error);
  }

  /** The fence comes last, so that the handler's time holds no row that other nodes need. */
  private Outcome transact(TransactionTemplate transactions, Call call, Exchange exchange) {
    exchange.getExchangeExtension().setTransacted(true); // Keeps every step on this thread.
    AtomicReference<Outcome> routed = new AtomicReference<>(Outcome.HANDLED);
    try {
      return requireNonNull(
          transactions.execute(
              status -> {
                Outcomes outcomes = plant.ledger().transactionalOutcomes();
                outcomes.limitSilence(plant.topic().settings().timeout().plus(COMMIT_PATIENCE));
                Outcome outcome = route(call, exchange);
                routed.set(outcome);
                outcomes.limitSilence(COMMIT_PATIENCE);
                if (outcome.handled()
                    && outcomes.handled(
                            tenure.member(),
                            List.of(call.turn.message()),
                            Turn.troubled(List.of(call.turn)))
                        == 0) {
                  lanes.giveUp(call.turn); // An earlier commit, whose outcome was unknown, landed.
                  outcome = Outcome.DEALT_WITH;
                }
                if (!outcome.handled()) {
                  status.setRollbackOnly();
                }
                return outcome;
              }));
    } catch (Fenced e) {
      tenure.end();
    } catch (CannotCreateTransactionException e) {
      setbacks.postpone(call.turn);
    } catch (DataAccessException | TransactionException e) {
      Outcome outcome = requireNonNull(routed.get());
      if (!outcome.handled()) {
        return outcome; // Only the rollback failed, and nothing was committed.
      }
      if (!Database.isConnectionLost(e)) {
        return new Outcome(false, e);
      }
      setbacks.acquit(call.turn);
      lanes.giveUp(call.turn); // The ledger knows whether it was committed.
    }
    return Outcome.DEALT_WITH;
  }
}
