package io.baton.runtime;

import io.baton.ledger.Ledger;
import io.baton.support.Durations;
import io.baton.support.Loop;
import io.baton.support.Pace;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Purges what is past its retention, in steps that take at most half of the storer's time.
 *
 * @param archive at most the retention. The archive goes first, since it is found by the ids.
 * @param myTurn whether it is for this node to do so
 */
record Purger(
    Ledger ledger, Duration archive, Duration retention, BooleanSupplier myTurn, Pace pace)
    implements Loop.Step {
  private static final Duration USUAL_PAUSE = Duration.ofSeconds(5);

  @Override
  public Duration run() {
    long start = System.nanoTime();
    try {
      if (myTurn.getAsBoolean()
          && (ledger.archive().purgeStep(archive) || ledger.retention().purgeStep(retention))) {
        return Durations.min(Duration.ofNanos(System.nanoTime() - start), USUAL_PAUSE);
      }
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(Purger.class).debug("Could not purge; trying again", e);
    }
    return Durations.min(archive.dividedBy(4), pace.inLedger(USUAL_PAUSE));
  }
}
