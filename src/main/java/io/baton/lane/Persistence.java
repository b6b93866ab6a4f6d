package io.baton.lane;

import io.baton.ledger.Fenced;
import io.baton.support.Outage;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Repeats a ledger call through an outage, for as long as the tenure lasts. */
record Persistence(Tenure tenure, Outage outage) {
  private static final long PAUSE_MILLIS = 200;

  /**
   * @throws InterruptedException also if the tenure has ended
   */
  <T> T call(Supplier<T> statement) throws InterruptedException {
    Object witness = Thread.currentThread();
    try {
      do {
        try {
          return statement.get();
        } catch (DataAccessException | TransactionException e) {
          outage.failed(witness, e);
          Thread.sleep(PAUSE_MILLIS);
        }
      } while (tenure.awaitFresh()); // The lease finds out first when the database is back.
    } catch (Fenced e) {
      tenure.end();
    } finally {
      outage.recovered(witness);
    }
    throw new InterruptedException("The tenure has ended");
  }

  void run(Runnable statement) throws InterruptedException {
    call(
        () -> {
          statement.run();
          return true;
        });
  }
}
