package io.baton.runtime;

import io.baton.ledger.Retention;
import io.baton.support.Loop;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Purges what is past its retention, in steps that take at most half of the storer's time. */
record Purger(Retention ledger, Duration retention) implements Loop.Step {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  @Override
  public Duration run() {
    long start = System.nanoTime();
    Duration pause = retention.dividedBy(4);
    try {
      if (ledger.purgeStep(retention)) {
        pause = Duration.ofNanos(System.nanoTime() - start);
      }
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(Purger.class).debug("Could not purge; trying again", e);
    }
    return Collections.min(List.of(pause, LONGEST_PAUSE));
  }
}
