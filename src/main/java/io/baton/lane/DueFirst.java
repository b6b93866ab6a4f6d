package io.baton.lane;

import io.baton.ledger.Ledger;
import io.baton.ledger.Timeline;
import io.baton.support.Deadline;
import io.baton.support.Durations;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The sweep for the batches whose wait is over, from the one that has been due longest. With it, a
 * batch that waits needs no lane, and costs nothing until its time.
 */
final class DueFirst extends Sweep {
  /** A timer needs a time that fits its nanoseconds, and a head can wait for centuries. */
  private static final Duration FURTHEST = Duration.ofDays(1);

  private final Ledger ledger;
  private @Nullable Deadline nextDue;

  DueFirst(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  Pass begin() {
    nextDue = null;
    Timeline timeline = ledger.timeline();
    return new Pass(
        timeline, Timeline.Order.DUE, -1, timeline.now().time(), many -> Optional.empty());
  }

  @Override
  void ended(Pass pass) {
    nextDue =
        ledger
            .timeline()
            .untilFirst(Timeline.Order.DUE, pass.began())
            .map(wait -> Deadline.in(Durations.min(wait, FURTHEST)))
            .orElse(null);
  }

  /** Asks for a pass if some batch has come due since the last. */
  void lookAtClock() {
    if (comesDueWithin(Duration.ZERO)) {
      want();
    }
  }

  boolean comesDueWithin(Duration time) {
    return nextDue != null && nextDue.nanosLeft() <= time.toNanos();
  }
}
