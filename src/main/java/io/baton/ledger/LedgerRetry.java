package io.baton.ledger;

import io.baton.ledger.model.Fenced;
import io.baton.support.Outage;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;

/** Repeats a ledger call while the database is away, and reports that as an outage. */
public record LedgerRetry(Outage outage, Policy policy) {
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
          outage.failed(witness, e);
          policy.awaitNextTry(Duration.ofNanos(System.nanoTime() - start));
        }
      }
    } catch (Fenced e) {
      throw policy.fenced(e);
    } finally {
      outage.recovered(witness); // If the database is still away, the lease says so.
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
