package io.baton.call;

import static java.util.Objects.requireNonNull;

import io.baton.lane.Turn;
import io.baton.ledger.Database;
import io.baton.ledger.Outcomes;
import io.baton.ledger.model.Fenced;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs a transactional handler and records its message's finish, in one transaction. */
final class HandlerTransaction {
  private static final Duration COMMIT_PATIENCE = Duration.ofSeconds(10);

  private final TransactionTemplate transactions;
  private final Outcomes outcomes;
  private final Duration timeout;

  HandlerTransaction(PlatformTransactionManager manager, Outcomes outcomes, Duration timeout) {
    this.outcomes = outcomes;
    this.timeout = timeout;
    transactions = new TransactionTemplate(manager);
    // Ends a statement that the timeout's interrupt cannot reach.
    transactions.setTimeout((int) timeout.toSeconds() + 1);
  }

  /** The finish comes last, so that no row which other nodes need is locked during the call. */
  Outcome run(Call call, Supplier<Outcome> handler) {
    AtomicReference<Outcome> ofHandler = new AtomicReference<>(Outcome.of(Outcome.Kind.HANDLED));
    try {
      return requireNonNull(
          transactions.execute(
              status -> {
                outcomes.limitSilence(timeout.plus(COMMIT_PATIENCE));
                Outcome outcome = handler.get();
                ofHandler.set(outcome);
                outcomes.limitSilence(COMMIT_PATIENCE);
                outcome = outcome.kind() == Outcome.Kind.HANDLED ? finish(call) : outcome;
                if (outcome.kind() != Outcome.Kind.COMMITTED) {
                  status.setRollbackOnly();
                }
                return outcome;
              }));
    } catch (Fenced e) {
      return Outcome.of(Outcome.Kind.FENCED);
    } catch (CannotCreateTransactionException e) {
      return Outcome.of(Outcome.Kind.NOT_STARTED);
    } catch (DataAccessException | TransactionException e) {
      Outcome outcome = requireNonNull(ofHandler.get());
      if (outcome.kind() != Outcome.Kind.HANDLED) {
        return outcome; // Only the rollback failed, and nothing was committed.
      }
      return Database.isConnectionLost(e) ? Outcome.of(Outcome.Kind.UNKNOWN) : Outcome.failed(e);
    }
  }

  /** The message no longer waits if an earlier commit, whose answer was lost, has landed. */
  private Outcome finish(Call call) {
    int finished =
        outcomes.handled(
            call.tenure.member(),
            List.of(call.turn.message()),
            Turn.failedBefore(List.of(call.turn)));
    return Outcome.of(finished == 0 ? Outcome.Kind.UNKNOWN : Outcome.Kind.COMMITTED);
  }
}
