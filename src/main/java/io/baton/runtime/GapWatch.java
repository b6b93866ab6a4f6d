package io.baton.runtime;

import io.baton.config.Topic;
import io.baton.intake.Storer;
import io.baton.ledger.Ledger;
import io.baton.ledger.model.Numbering;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Ends the wait of batches whose missing number has not come in time. */
final class GapWatch implements Loop.Step {
  private static final Logger LOG = LoggerFactory.getLogger(GapWatch.class);

  private final Topic topic;
  private final Ledger ledger;
  private final BooleanSupplier ready;
  private final Numbering numbering;

  /** After an outage the missing message may be in the intake, so the whole wait begins again. */
  private Deadline patience;

  GapWatch(Topic topic, Ledger ledger, BooleanSupplier ready) {
    this.topic = topic;
    this.ledger = ledger;
    this.ready = ready;
    numbering = Storer.numbering(topic);
    patience = Deadline.in(numbering.gapTimeout());
  }

  @Override
  public Duration run() {
    String verb = numbering.skipsGaps() ? "Skipped" : "Parked a batch at";
    try {
      if (!ready.getAsBoolean()) {
        patience = Deadline.in(numbering.gapTimeout());
      } else if (!ledger.isKnownEmpty()) {
        ledger
            .gaps()
            .resolveDue(numbering, patience.passed())
            .forEach(gap -> LOG.warn("{} a gap. topic={} {}", verb, topic.name(), gap));
      }
    } catch (DataAccessException e) {
      LOG.debug("Could not look for gaps", e);
    }
    return Duration.ofMillis(numbering.equals(Numbering.OFF) ? 5000 : 250);
  }
}
