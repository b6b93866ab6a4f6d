package io.baton.node;

import io.baton.intake.Storer;
import io.baton.ledger.Gaps;
import io.baton.ledger.Numbering;
import io.baton.support.Deadline;
import io.baton.support.Threads;
import io.baton.topic.Topic;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Ends the wait of batches whose missing number has not come in time. */
final class GapWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GapWatch.class);

  private final Topic topic;
  private final Gaps gaps;
  private final BooleanSupplier ready;
  private final Thread thread;

  GapWatch(Topic topic, Gaps gaps, BooleanSupplier ready) {
    this.topic = topic;
    this.gaps = gaps;
    this.ready = ready;
    thread = Threads.start(topic.id("gaps"), this::run);
  }

  private void run() throws InterruptedException {
    Numbering numbering = Storer.numbering(topic);
    String verb = numbering.skipsGaps() ? "Skipped" : "Parked a batch at";
    // After an outage the missing message may be in the intake, so the whole wait begins again.
    Deadline patience = Deadline.in(numbering.gapTimeout());
    while (true) {
      Thread.sleep(numbering.equals(Numbering.OFF) ? 5000 : 250);
      try {
        if (!ready.getAsBoolean()) {
          patience = Deadline.in(numbering.gapTimeout());
          continue;
        }
        gaps.resolveDue(numbering, patience.passed())
            .forEach(gap -> LOG.warn("{} a gap. topic={} {}", verb, topic.name(), gap));
      } catch (DataAccessException | TransactionException e) {
        LOG.debug("Could not look for gaps", e);
      }
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
