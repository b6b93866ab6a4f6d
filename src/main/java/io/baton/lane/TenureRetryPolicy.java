package io.baton.lane;

import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.Fenced;
import java.time.Duration;

/** Repeats a ledger call for as long as the tenure lasts, and then throws {@link TenureEnded}. */
public record TenureRetryPolicy(Tenure tenure) implements LedgerRetry.Policy {
  private static final long PAUSE_MILLIS = 200;

  @Override
  public void awaitNextTry(Duration failingFor) throws InterruptedException {
    Thread.sleep(PAUSE_MILLIS);
    if (!tenure.awaitFresh()) { // The lease is the first to find out that the database is back.
      throw new TenureEnded();
    }
  }

  @Override
  public RuntimeException fenced(Fenced refusal) {
    tenure.end();
    return new TenureEnded();
  }
}
