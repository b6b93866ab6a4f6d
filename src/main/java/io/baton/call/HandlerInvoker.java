package io.baton.call;

import static java.util.Objects.requireNonNull;

import io.baton.config.Topic;
import io.baton.lane.Lane;
import io.baton.lane.Lanes;
import io.baton.lane.Tenure;
import io.baton.lane.TenureEnded;
import io.baton.lane.Turn;
import io.baton.ledger.Backlog;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.NotBefore;
import io.baton.message.Unreadable;
import io.baton.support.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Takes a lane's head to the handler, on a handler thread, and passes the outcome on. */
public final class HandlerInvoker {
  /** A message that was running at this many crashes runs with no other call in the node. */
  private static final int ALONE = FailureHistory.WATCHED + 1;

  /** A message that crashed a node even when it ran alone is not tried again. */
  private static final int POISON = ALONE + 1;

  /** This limit keeps a message that always hangs from taking one thread after another. */
  private static final int MAX_HUNG_PER_BATCH = 2;

  private final Tenure tenure;
  private final Handler handler;
  private final Backlog backlog;
  private final LedgerRetry retry;
  private final Lanes lanes;
  private final FinishRecorder finishes;
  private final FailureRecorder failures;
  private final OutageGate outage;
  private final @Nullable RateLimit rate;

  public HandlerInvoker(
      Tenure tenure,
      Handler handler,
      Ledger ledger,
      LedgerRetry retry,
      Lanes lanes,
      FinishRecorder finishes,
      FailureRecorder failures,
      OutageGate outage) {
    this.tenure = tenure;
    this.handler = handler;
    this.backlog = ledger.backlog();
    this.retry = retry;
    this.lanes = lanes;
    this.finishes = finishes;
    this.outage = outage;
    this.failures = failures;
    rate =
        handler
            .topic()
            .rate()
            .map(limit -> new RateLimit(limit, ledger.slots(), retry))
            .orElse(null);
  }

  /** Gives the lane its turn as soon as a handler thread is free. */
  public void submit(Lane lane) {
    handler.pool().execute(() -> takeTurn(lane), lane.hasFailed());
  }

  private void takeTurn(Lane lane) {
    Turn turn = null;
    boolean held = false;
    Permit place = Permit.NONE;
    try {
      place = handler.health().ramp().enter();
      if (tenure.awaitFresh() && (turn = lanes.start(lane)) != null) {
        held = !turn.history().bury() && !outage.admits(turn);
        if (held) {
          outage.hold(turn);
        } else {
          deliver(turn);
        }
      }
    } catch (TenureEnded | InterruptedException e) {
      if (turn != null) { // This does nothing once the lanes have been dropped.
        failures.postpone(turn);
      }
    } catch (RuntimeException | Error e) {
      LoggerFactory.getLogger(HandlerInvoker.class)
          .error("A delivery broke off. topic={}", handler.topic().name(), e);
      if (turn != null) {
        lanes.giveUp(turn);
      }
    } finally {
      place.release();
    }
    if (!held) {
      outage.ended(lane);
    }
  }

  private void deliver(Turn turn) throws InterruptedException {
    FailureHistory history = turn.history();
    if (!history.bury() && history.crashes() >= POISON) {
      failures.poisoned(turn, ALONE);
    } else if (!history.bury()
        && handler.pool().hungOn(turn.message().batch()) >= MAX_HUNG_PER_BATCH) {
      failures.failed(
          handler.newCall(turn, tenure),
          new TimeoutException("Earlier calls for this batch still hang past their timeout"));
    } else if (!history.bury() && !turn.hasFailed() && tenure.lend(turn.message().batch())) {
      lanes.giveUp(turn);
    } else if (turn.message().payload() != null) {
      deliver(turn, turn.message().payload(), Permit.NONE);
    } else {
      fetchAndDeliver(turn);
    }
  }

  private void fetchAndDeliver(Turn turn) throws InterruptedException {
    try (Permit memory = handler.pool().largeBodies().reserve(turn.message().bytes())) {
      if (memory == null) {
        lanes.retry(turn, turn.history(), Duration.ofMillis(100)); // Frees the thread for others.
        return;
      }
      Optional<Payload> payload = retry.call(() -> backlog.payload(turn.message()));
      if (payload.isPresent()) {
        deliver(turn, payload.get(), memory);
      } else {
        lanes.giveUp(turn);
      }
    }
  }

  private void deliver(Turn turn, Payload payload, Permit memory) throws InterruptedException {
    Envelope envelope = payload.envelope();
    if (turn.history().bury()) {
      finishes.bury(turn, envelope, () -> failures.postpone(turn));
      return;
    }
    Duration wait = untilDue(envelope);
    if (wait.compareTo(Duration.ZERO) > 0) {
      failures.notDue(turn, wait);
      return;
    }
    if (rate != null && !rate.await(() -> lanes.stillWants(turn) && outage.admits(turn))) {
      lanes.retry(turn, turn.history(), Duration.ZERO);
      return;
    }
    Deadline slot = rate == null ? null : RateLimit.lapse();
    int crashes = turn.history().crashes();
    try (Permit entry = handler.pool().gate().enter(crashes >= ALONE)) {
      failures.recordCrashes(turn, crashes + 1);
      if (tenure.awaitFresh()) { // Invariant 5.
        if (slot != null && slot.passed() && crashes < FailureHistory.WATCHED) {
          lanes.retry(
              turn, turn.history(), Duration.ZERO); // Or all that waited would start at once.
          return;
        }
        Call call = handler.newCall(turn, tenure);
        call.onHang =
            () -> {
              entry.release();
              memory.release();
              failures.failed(call, call.timeout());
            };
        outage.calling(turn);
        passOn(call, handler.call(call, envelope));
      }
    }
  }

  /** The message's own header decides, so that no retry of an operator's can release it early. */
  private Duration untilDue(Envelope message) {
    Topic topic = handler.topic();
    try {
      Instant due =
          topic.settings().notBefore() == null
              ? null
              : NotBefore.of(message, topic.setting("not-before"));
      return due == null ? Duration.ZERO : Duration.between(Instant.now(), due);
    } catch (Unreadable storedWithoutTheSetting) {
      return Duration.ZERO;
    }
  }

  private void passOn(Call call, Outcome outcome) throws InterruptedException {
    Turn turn = call.turn;
    switch (outcome.kind()) {
      case HANDLED -> finishes.handled(turn);
      case COMMITTED -> lanes.finished(List.of(turn));
      case FAILED -> failures.failed(call, requireNonNull(outcome.error()));
      case POSTPONED -> failures.postpone(turn);
      case UNKNOWN -> {
        failures.takeBackCrash(turn);
        lanes.giveUp(turn);
      }
      case FENCED -> tenure.end();
      case ABANDONED -> {}
    }
  }
}
