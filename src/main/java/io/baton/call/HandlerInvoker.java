package io.baton.call;

import static java.util.Objects.requireNonNull;

import io.baton.lane.Lane;
import io.baton.lane.Lanes;
import io.baton.lane.Tenure;
import io.baton.lane.TenureEnded;
import io.baton.lane.Turn;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.FailureHistory;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.ListIterator;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Takes lanes' first messages to the handler, on a handler thread, and passes the outcome on. */
public final class HandlerInvoker {
  /** By then the database has cancelled a hung call's statement, if it is in one. */
  private static final Duration ABORT_AFTER_HANG = Duration.ofSeconds(1);

  private final Tenure tenure;
  private final Handler handler;
  private final Lanes lanes;
  private final FinishRecorder finishes;
  private final FailureRecorder failures;
  private final OutageGate outage;
  private final Lineup lineup;
  private final TurnScreen screen;
  private final RoundSplitter splitter;
  private final @Nullable RateLimit rate;

  public HandlerInvoker(
      Tenure tenure,
      Handler handler,
      Ledger ledger,
      LedgerRetry retry,
      Lanes lanes,
      FinishRecorder finishes,
      FailureRecorder failures,
      OutageGate outage) {
    this.tenure = tenure;
    this.handler = handler;
    this.lanes = lanes;
    this.finishes = finishes;
    this.outage = outage;
    this.failures = failures;
    lineup = new Lineup(handler, lanes, outage, this::take);
    screen = new TurnScreen(tenure, handler, ledger.backlog(), retry, lanes, finishes, failures);
    splitter = new RoundSplitter(handler, lanes, failures);
    rate =
        handler
            .topic()
            .rate()
            .map(limit -> new RateLimit(limit, ledger.slots(), retry))
            .orElse(null);
  }

  /** Gives the lane its turn as soon as a handler thread is free. */
  public void submit(Lane lane) {
    lineup.add(lane);
  }

  private boolean take(Supplier<List<Turn>> start) {
    // A turn leaves this list when it is passed on, since its lane may then start another.
    List<Turn> turns = new ArrayList<>(1);
    boolean held = false;
    Permit place = Permit.NONE;
    try {
      place = handler.health().ramp().enter();
      if (tenure.awaitFresh()) {
        turns.addAll(start.get());
        held = sift(turns, this::unlessHeld);
        sift(turns, screen::byHistory);
        deliver(turns);
      }
    } catch (TenureEnded | InterruptedException e) {
      turns.forEach(failures::postpone); // This does nothing once the lanes have been dropped.
    } catch (RuntimeException | Error e) {
      LoggerFactory.getLogger(HandlerInvoker.class)
          .error("A delivery broke off. topic={}", handler.topic().name(), e);
      turns.forEach(lanes::giveUp);
    } finally {
      place.release();
    }
    return held;
  }

  private interface Sieve {
    @Nullable Turn pass(Turn turn) throws InterruptedException;
  }

  /** Leaves in the list what the sieve passes, and returns whether it has kept a turn back. */
  private static boolean sift(List<Turn> turns, Sieve sieve) throws InterruptedException {
    int before = turns.size();
    for (ListIterator<Turn> each = turns.listIterator(); each.hasNext(); ) {
      Turn passed = sieve.pass(each.next());
      if (passed == null) {
        each.remove();
      } else {
        each.set(passed);
      }
    }
    return turns.size() < before;
  }

  private @Nullable Turn unlessHeld(Turn turn) {
    if (turn.history().bury() || outage.admits(turn)) {
      return turn;
    }
    outage.hold(turn);
    return null;
  }

  private static List<Turn> drain(List<Turn> turns) {
    List<Turn> all = List.copyOf(turns);
    turns.clear();
    return all;
  }

  private void deliver(List<Turn> turns) throws InterruptedException {
    try (Permit memory = handler.pool().largeBodies().reserve(screen.bytesToReserve(turns))) {
      if (memory == null) { // This frees the thread for others.
        drain(turns).forEach(turn -> lanes.retry(turn, turn.history(), Duration.ofMillis(100)));
        return;
      }
      Payloads read = screen.payloads(turns);
      sift(turns, turn -> screen.byContent(turn, read));
      if (turns.isEmpty()) {
        return;
      }
      if (rate == null || rate.await(() -> turns.stream().allMatch(this::isWanted))) {
        call(turns, read, memory);
      } else {
        drain(turns).forEach(lanes::giveBack);
      }
    }
  }

  private boolean isWanted(Turn turn) {
    return lanes.stillWants(turn) && outage.admits(turn);
  }

  /** A message that is suspected of a crash, or is a probe, is the only one of its round. */
  @SuppressWarnings("FutureReturnValueIgnored") // An abort that comes late does nothing.
  private void call(List<Turn> turns, Payloads payloads, Permit memory)
      throws InterruptedException {
    Deadline slot = rate == null ? null : RateLimit.lapse();
    Turn first = turns.get(0);
    int crashes = first.history().crashes();
    try (Permit entry = handler.pool().gate().enter(crashes >= TurnScreen.ALONE)) {
      failures.recordCrashes(first, crashes + 1);
      if (!tenure.awaitFresh()) { // Invariant 5.
        return;
      }
      if (slot != null && slot.passed() && crashes < FailureHistory.WATCHED) {
        drain(turns).forEach(lanes::giveBack); // Or all that waited would start at once.
        return;
      }
      Round round =
          new Round(drain(turns), handler, tenure, lanes, () -> rate == null || rate.tryNow());
      round.onHang =
          call -> {
            entry.release();
            memory.release();
            if (!call.alone) { // Its transaction has locks that the others need for their next try.
              handler.pool().schedule(round.abort, ABORT_AFTER_HANG);
            }
            failed(round, call.timeout());
          };
      outage.calling(first);
      Outcome outcome;
      // The batches that a slow call has kept waiting need not wait for its end.
      Future<?> timer =
          round.hasMore() ? handler.pool().schedule(round::close, round.openFor()) : null;
      try {
        outcome = handler.call(round, payloads);
      } finally {
        turns.addAll(round.called());
        if (timer != null) {
          timer.cancel(false);
        }
      }
      passOn(round, turns, outcome);
    }
  }

  private void passOn(Round round, List<Turn> turns, Outcome outcome) throws InterruptedException {
    switch (outcome.kind()) {
      case HANDLED -> finishes.handled(List.copyOf(turns));
      case COMMITTED -> lanes.finished(turns);
      case FAILED -> failed(round, requireNonNull(outcome.error()));
      case POSTPONED -> turns.forEach(failures::postpone);
      case UNKNOWN -> {
        turns.forEach(failures::takeBackCrash);
        turns.forEach(lanes::giveUp);
      }
      case FENCED -> tenure.end();
      case ABANDONED -> {}
    }
    turns.clear();
  }

  private void failed(Round round, Throwable error) {
    round.close();
    if (round.last().alone) {
      failures.failed(round.last(), error);
    } else {
      splitter.failed(round, error);
    }
  }
}
