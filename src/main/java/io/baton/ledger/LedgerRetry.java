package io.baton.ledger;

import io.baton.ledger.model.Fenced;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;

/** Repeats a ledger call that fails, and reports that as an outage or as the database's refusal. */
public record LedgerRetry(Ledger ledger, Policy policy) {
  /** Decides for how long the caller goes on trying. */
  public interface Policy {
    /** Waits until the next try is due, or throws to give up. */
    void awaitNextTry(Duration failingFor) throws InterruptedException;

    /** What to throw when the ledger has refused the caller's write for good. */
    default RuntimeException fenced(Fenced refusal) {
      return refusal;
    }
  }

  public <T> T call(Supplier<T> statement) throws InterruptedException {
    Object witness = Thread.currentThread();
    long start = System.nanoTime();
    try {
      while (true) {
        try {
          return statement.get();
        } catch (DataAccessException e) {
          if (!ledger.noteIfRefusal(e)) {
            ledger.outage().failed(witness, e);
          }
          policy.awaitNextTry(Duration.ofNanos(System.nanoTime() - start));
        }
      }
    } catch (Fenced e) {
      throw policy.fenced(e);
    } finally {
      ledger.outage().recovered(witness); // If the database is still away, the lease says so.
    }
  }

  public void run(Runnable statement) throws InterruptedException {
    call(
        () -> {
          statement.run();
          return true;
        });
  }
}
