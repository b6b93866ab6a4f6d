package io.baton.lane;

import io.baton.ledger.Ledger;
import io.baton.ledger.Timeline;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * The sweep for all waiting batches, from the one whose message has waited longest. A pass that is
 * only after certain groups begins shortly before them.
 */
final class OldestFirst extends Sweep {
  /** In place of a group, for a pass through everything. */
  static final long EVERYTHING = Long.MIN_VALUE;

  /** A safety net: this often, a pass does not trust what earlier ones found to be empty. */
  private static final Duration DOUBT_EVERY = Duration.ofMinutes(10);

  /** For a clock that is adjusted, or that rounds. */
  private static final long SLACK_MILLIS = 50;

  private static final int MOMENTS = 32;
  private static final int MOST_NAMES = 200_000;

  /** Reading the names takes this much longer than they are worth only past finished rows. */
  private static final Duration SLOW_NAMES = Duration.ofMillis(500);

  private static final long NANOS_FOR_A_NAME = 20_000;

  private final Ledger ledger;
  private final Lanes lanes;
  private final AtomicLong fromGroup = new AtomicLong(EVERYTHING);

  /** When the last passes began, the latest first. */
  private final Deque<Timeline.Moment> moments = new ArrayDeque<>();

  private boolean whole;
  private Deadline doubt = Deadline.now();
  private Deadline mayReadNames = Deadline.now();

  OldestFirst(Ledger ledger, Lanes lanes) {
    this.ledger = ledger;
    this.lanes = lanes;
  }

  /** Has the next pass cover this group and all later ones. */
  void cover(long group) {
    fromGroup.accumulateAndGet(group, Math::min);
  }

  @Override
  Pass begin() {
    Timeline timeline = ledger.timeline();
    Timeline.Moment now = timeline.now();
    Optional<Long> start = timeBefore(fromGroup.getAndSet(Long.MAX_VALUE));
    whole = start.isEmpty();
    long after = start.orElse(timeline.emptyUpTo());
    if (whole && doubt.passed()) {
      doubt = Deadline.in(DOUBT_EVERY);
      after = 0;
    }
    if (!moments.isEmpty() && moments.getFirst().group() == now.group()) {
      moments.removeFirst();
    } else if (moments.size() == MOMENTS) {
      moments.removeLast();
    }
    moments.addFirst(now);
    return new Pass(timeline, Timeline.Order.STORED, after, now.time(), this::names);
  }

  /** A time that every message of this group and of later ones is after. */
  private Optional<Long> timeBefore(long group) {
    return moments.stream()
        .filter(moment -> moment.precedes(group))
        .findFirst()
        .map(moment -> moment.time() - SLACK_MILLIS);
  }

  /** If all batches can have lanes, their order does not matter. */
  private Optional<List<String>> names(boolean evenMany) {
    if (!mayReadNames.passed()) {
      return Optional.empty();
    }
    int limit = evenMany ? MOST_NAMES : lanes.capacity() / 2;
    long start = System.nanoTime();
    List<String> names = List.of();
    try {
      names = ledger.backlog().batches("", limit);
      return names.size() < limit ? Optional.of(names) : Optional.empty();
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(OldestFirst.class).debug("Could not list the batches", e);
      return Optional.empty();
    } finally {
      Duration lost = Duration.ofNanos(System.nanoTime() - start - names.size() * NANOS_FOR_A_NAME);
      if (lost.compareTo(SLOW_NAMES) > 0) {
        mayReadNames = Deadline.in(lost.multipliedBy(50));
      }
    }
  }

  /** What the pass could not see yet is of a later group than any that it could. */
  @Override
  void ended(Pass pass) {
    if (whole) {
      pass.firstFound()
          .map(time -> time - SLACK_MILLIS)
          .or(() -> timeBefore(moments.getFirst().group() + 1))
          .ifPresent(ledger.timeline()::sawEmptyUpTo);
    }
  }
}
