package io.baton.lane;

import io.baton.ledger.Ledger;
import io.baton.ledger.Timeline;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** The sweep for all waiting batches, from the one whose message has waited longest. */
final class OldestFirst extends Sweep {
  /** A message can be committed this long after the time that it bears. */
  private static final long COMMIT_MILLIS = 15_000;

  /** A safety net: this often, a pass does not trust what earlier ones found to be empty. */
  private static final Duration DOUBT_EVERY = Duration.ofMinutes(10);

  /** Listing the batches takes longer than this only if it has to pass over finished rows. */
  private static final Duration SLOW_LIST = Duration.ofMillis(500);

  private final Ledger ledger;
  private final Lanes lanes;
  private Deadline doubt = Deadline.now();
  private Deadline mayList = Deadline.now();

  OldestFirst(Ledger ledger, Lanes lanes) {
    this.ledger = ledger;
    this.lanes = lanes;
  }

  @Override
  Pass begin() {
    Timeline timeline = ledger.timeline();
    long after = doubt.passed() ? 0 : timeline.emptyUpTo();
    Pass pass = new Pass(timeline, Timeline.Order.STORED, after, this::allBatches);
    if (after == 0) {
      doubt = Deadline.in(DOUBT_EVERY);
    }
    return pass;
  }

  private Optional<List<String>> allBatches() {
    if (!mayList.passed()) {
      return Optional.empty();
    }
    int few = lanes.capacity() / 2;
    Deadline slow = Deadline.in(SLOW_LIST);
    try {
      return Optional.of(ledger.backlog().batches("", few)).filter(names -> names.size() < few);
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(OldestFirst.class).debug("Could not list the batches", e);
      return Optional.empty();
    } finally {
      if (slow.passed()) {
        mayList = Deadline.in(SLOW_LIST.minusNanos(slow.nanosLeft()).multipliedBy(50));
      }
    }
  }

  @Override
  void ended(Pass pass) {
    ledger.timeline().sawEmptyUpTo(Math.min(pass.firstFound() - 1, pass.began() - COMMIT_MILLIS));
  }
}
