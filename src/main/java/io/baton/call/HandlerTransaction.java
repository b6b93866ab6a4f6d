package io.baton.call;

import static java.util.Objects.requireNonNull;

import io.baton.config.Topic;
import io.baton.lane.Turn;
import io.baton.ledger.HandlerSession;
import io.baton.ledger.Ledger;
import io.baton.ledger.Outcomes;
import io.baton.ledger.SqlErrors;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.StoredMessage;
import io.baton.route.endpoint.Failures;
import io.baton.support.Problems;
import io.baton.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs a transactional handler and records its messages' finish, in one transaction. */
final class HandlerTransaction {
  private static final Duration COMMIT_PATIENCE = Duration.ofSeconds(10);

  private final TransactionTemplate transactions;
  private final Ledger ledger;
  private final Outcomes outcomes;
  private final HandlerSession session;
  private final Duration timeout;

  /** The numbers that no open transaction has. There is one for each handler thread. */
  private final Queue<Integer> freeNumbers = new ConcurrentLinkedQueue<>();

  HandlerTransaction(PlatformTransactionManager manager, Ledger ledger, Topic topic) {
    this.ledger = ledger;
    outcomes = ledger.transactionalOutcomes();
    session = ledger.handlerSession();
    timeout = topic.settings().timeout();
    IntStream.range(0, topic.concurrency()).forEach(freeNumbers::add);
    transactions = new TransactionTemplate(manager);
    // Ends a statement that the timeout's interrupt cannot reach.
    transactions.setTimeout((int) timeout.toSeconds() + 1);
  }

  /** How far a transaction has come, for when it ends in an exception. */
  private static final class Progress implements TransactionSynchronization {
    Outcome ofHandler = Outcome.of(Outcome.Kind.HANDLED);
    boolean committed;

    @Override
    public void afterCompletion(int status) {
      committed = status == STATUS_COMMITTED;
    }
  }

  /** The finish comes last, so that no row which other nodes need is locked during the call. */
  Outcome run(Round round, Function<Call, Outcome> handler) {
    Progress progress = new Progress();
    int number = freeNumbers.remove();
    try {
      return requireNonNull(
          transactions.execute(
              status -> {
                TransactionSynchronizationManager.registerSynchronization(progress);
                session.begin();
                session.limitSilence(timeout.plus(COMMIT_PATIENCE));
                Runnable check = round.size() > 1 ? share(round) : () -> {};
                callAll(round, handler, status, progress);
                session.limitSilence(COMMIT_PATIENCE);
                Outcome outcome = progress.ofHandler;
                if (outcome.kind() == Outcome.Kind.HANDLED) {
                  check.run();
                  outcome = finish(round, number);
                }
                if (outcome.kind() != Outcome.Kind.COMMITTED) {
                  status.setRollbackOnly();
                }
                return outcome;
              }));
    } catch (Fenced e) {
      return Outcome.of(Outcome.Kind.FENCED);
    } catch (CannotCreateTransactionException e) {
      return Outcome.of(Outcome.Kind.POSTPONED);
    } catch (RuntimeException e) {
      if (progress.committed) {
        LoggerFactory.getLogger(HandlerTransaction.class)
            .warn(
                "Work that a handler left for after its commit has failed, and is not tried again. topic={} messages={} last: {} error={}",
                round.last().topic.name(),
                Turn.count(round.called()),
                round.last().turn.message().ids(),
                Text.quote(Failures.describe(e)));
        return Outcome.of(Outcome.Kind.COMMITTED);
      }
      if (progress.ofHandler.kind() != Outcome.Kind.HANDLED) {
        return progress.ofHandler; // Only the rollback failed, and nothing was committed.
      }
      return SqlErrors.isAway(e) ? Outcome.of(Outcome.Kind.UNKNOWN) : Outcome.failed(e);
    } finally {
      freeNumbers.add(number);
    }
  }

  /** Prepares for several messages. What it returns fails if some of their writes were lost. */
  private Runnable share(Round round) {
    round.abort = session.aborter();
    try {
      return outcomes.watchForRollback();
    } catch (DataAccessException e) {
      ledger.noteIfRefusal(e);
      throw new CannotCreateTransactionException("A handler's transaction did not begin", e);
    }
  }

  private void callAll(
      Round round, Function<Call, Outcome> handler, TransactionStatus status, Progress progress) {
    for (Call call = round.last(); call != null; ) {
      progress.ofHandler = handler.apply(call);
      if (progress.ofHandler.kind() != Outcome.Kind.HANDLED) {
        return;
      }
      status.flush(); // JPA has kept the handler's statements back.
      call = round.next();
      session.limitStatements(
          call == null ? COMMIT_PATIENCE : Duration.ofNanos(call.deadline.nanosLeft()));
    }
  }

  /** A message no longer waits if an earlier commit, whose answer was lost, has landed. */
  private Outcome finish(Round round, int number) {
    List<Turn> turns = round.called();
    List<StoredMessage> messages = Turn.messagesOf(turns);
    try {
      int finished =
          outcomes.handledIn(number, round.tenure.member(), messages, Turn.failedBefore(turns));
      return Outcome.of(finished < messages.size() ? Outcome.Kind.UNKNOWN : Outcome.Kind.COMMITTED);
    } catch (DataAccessException e) {
      if (SqlErrors.isConflict(e)) {
        ledger
            .problems()
            .note(
                Problems.Kind.CALL,
                "A handler's transaction is made again, since its finish met another: "
                    + SqlErrors.words(e));
      }
      if (SqlErrors.isConflict(e) || (!SqlErrors.isReadOnly(e) && ledger.noteIfRefusal(e))) {
        return Outcome.of(Outcome.Kind.POSTPONED); // Baton's own statement failed, not the handler.
      }
      throw e;
    }
  }
}
