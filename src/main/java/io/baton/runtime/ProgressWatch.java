package io.baton.runtime;

import io.baton.config.Topic;
import io.baton.intake.LedgerGuard;
import io.baton.intake.Storer;
import io.baton.ledger.Census;
import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.Numbering;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Problems;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Finds work that is held up by looking at what has moved, whatever the connections say. It watches
 * the two places where a confirmed message can lie: the intake and the ledger.
 */
final class ProgressWatch implements Loop.Step {
  private static final Duration LOOK_EVERY = Duration.ofSeconds(3);
  private static final int PAGE = 10_000;

  /** A value, and whether it has stayed the same for as long as makes a stall. */
  private static final class Mark {
    private @Nullable Object value;
    private Deadline stalled = Deadline.now();

    boolean hasStayed(@Nullable Object now, Duration allowance) {
      if (now == null || !now.equals(value)) {
        value = now;
        stalled = Deadline.in(Problems.STALL.plus(allowance));
      }
      return stalled.passed();
    }
  }

  private final Topic topic;
  private final Ledger ledger;
  private final Census census;
  private final LedgerGuard guard;
  private final LongSupplier queued;
  private final LongSupplier dead;
  private final Mark finished = new Mark();
  private final Mark stored = new Mark();
  private long queuedBefore;

  /**
   * Under not-before: where the search for a message that is due goes on, and what it last found.
   */
  private String searchedUpTo = "";

  private List<String> dueBefore = List.of();
  private volatile List<String> inLedger = List.of();
  private volatile boolean ledgerStands;
  private volatile boolean intakeStands;

  /**
   * @param queued how many messages wait in the intake
   * @param dead how many the dead queue holds, which is all that a refused message changes
   */
  ProgressWatch(
      Topic topic,
      Ledger ledger,
      Census census,
      LedgerGuard guard,
      LongSupplier queued,
      LongSupplier dead) {
    this.census = census;
    this.dead = dead;
    this.topic = topic;
    this.ledger = ledger;
    this.guard = guard;
    this.queued = queued;
  }

  @Override
  public Duration run() throws InterruptedException {
    try {
      Census.Entry state = census.of(ledger);
      Reports.Counts counts = state.counts();
      boolean paused = state.paused();
      ledgerStands =
          finished.hasStayed(
                  counts.waiting() > 0 && !paused ? counts.handled() + counts.dead() : null,
                  topic.callInterval())
              && someMessageIsDue();
      inLedger = counts.waiting() == 0 ? List.of() : heldUpInLedger(counts, paused);
      long now = queued.getAsLong();
      long arrivals =
          counts.waiting()
              + counts.handled()
              + counts.dead()
              + counts.intake().duplicates()
              + counts.intake().filtered()
              + dead.getAsLong();
      intakeStands =
          stored.hasStayed(now > 0 && now >= queuedBefore ? arrivals : null, Duration.ZERO);
      queuedBefore = now;
      if (counts.waiting() > 0 || state.keepsDead()) {
        guard.sawUnfinished(); // A storer of release 0.1 does not say so itself.
      }
    } catch (DataAccessException | IOException e) {
      ledger.noteIfRefusal(e);
      LoggerFactory.getLogger(ProgressWatch.class).debug("Could not look at the progress", e);
    }
    return LOOK_EVERY;
  }

  /** Messages that wait for their own time are no stall. Each look reads some of the batches. */
  private boolean someMessageIsDue() {
    if (topic.settings().notBefore() == null) {
      return true;
    }
    List<String> page = ledger.backlog().batches(searchedUpTo, PAGE);
    List<String> due =
        ledger.backlog().heads(page).stream()
            .filter(head -> head.dueInMillis() <= 0)
            .map(BatchHead::msgId)
            .toList();
    boolean stillDue = !Collections.disjoint(due, Set.copyOf(dueBefore));
    dueBefore = due;
    if (due.isEmpty()) {
      searchedUpTo = page.size() < PAGE ? "" : page.get(PAGE - 1);
    }
    return stillDue;
  }

  private List<String> heldUpInLedger(Reports.Counts counts, boolean paused) {
    List<String> found = new ArrayList<>();
    if (counts.parked() > 0) {
      found.add("Batches are parked. The list of parked batches shows their errors.");
    }
    if (counts.parked() > 0 && topic.hasLeader() && counts.waiting() >= Storer.prefetch(topic)) {
      found.add(
          "The leader's window of "
              + Storer.prefetch(topic)
              + " messages is full, so the parked batches hold up all others.");
    }
    if (paused) {
      found.add("An operator has paused the topic, and messages wait.");
    }
    Numbering numbering = Storer.numbering(topic);
    if (!numbering.equals(Numbering.OFF)
        && ledger.reports().hasGapDueWithin(numbering.gapTimeout().minus(Problems.STALL))) {
      found.add("A batch has not moved for a while, since it waits for a missing sequence number.");
    }
    return found;
  }

  /** The known causes for which messages wait in this node's ledger. */
  List<String> inLedger() {
    return inLedger;
  }

  /** Whether messages have waited in the ledger for a while, and none was finished on any node. */
  boolean ledgerStands() {
    return ledgerStands;
  }

  /** Empty unless messages have waited in the intake for a while, and none was taken. */
  Optional<String> inIntake(boolean consumed) {
    if (queued.getAsLong() == 0 || (consumed && !intakeStands)) {
      return Optional.empty();
    }
    if (topic.hasSourceQueue()) {
      return Optional.of(
          "Messages wait in the source queue or the intake, and "
              + (consumed ? "the node that reads takes none." : "no node reads."));
    }
    if (!consumed) {
      return Optional.of("Messages wait in the intake, and no node consumes it.");
    }
    String limit =
        topic.hasLeader() ? "window" : topic.settings().maxBacklog() != null ? "max-backlog" : null;
    return Optional.of(
        "Messages wait in the intake, and its consumer takes none. "
            + (limit == null
                ? "It may be another program than Baton."
                : "It may hold as many as " + topic.setting(limit) + " allows."));
  }
}
