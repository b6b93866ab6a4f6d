package io.baton.call;

import static io.baton.support.Durations.min;

import io.baton.config.Topic;
import io.baton.lane.Lanes;
import io.baton.lane.Tenure;
import io.baton.lane.Turn;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The turns that succeed or fail together: those of one call, or of the calls in one transaction.
 * Messages for which no call is made go back to their lanes.
 */
final class Round {
  final Tenure tenure;
  private final List<Turn> turns;
  private final Handler handler;
  private final Lanes lanes;
  private final BooleanSupplier rateAllows;
  private final Deadline closes;

  /** Later calls get half of the timeout, so that a slow one leaves time to repeat the earlier. */
  private final Deadline ofLaterCalls;

  Consumer<Call> onHang = call -> {};

  /** Ends its transaction from another thread. */
  volatile Runnable abort = () -> {};

  /** So many turns have been called whole, and so many messages of the next. */
  private int whole;

  private int ofNext;
  private Call last;
  private boolean inCall = true;
  private boolean closed;

  /** The first call's timeout runs from now. */
  Round(List<Turn> turns, Handler handler, Tenure tenure, Lanes lanes, BooleanSupplier rateAllows) {
    this.turns = turns;
    this.handler = handler;
    this.tenure = tenure;
    this.lanes = lanes;
    this.rateAllows = rateAllows;
    Duration timeout = handler.topic().settings().timeout();
    closes = Deadline.in(min(handler.roundTime(), timeout.dividedBy(4)));
    ofLaterCalls = Deadline.in(timeout.dividedBy(2));
    last = call(Deadline.in(timeout), true);
  }

  private Call call(Deadline deadline, boolean first) {
    Topic topic = handler.topic();
    List<Turn> parts = new ArrayList<>(1);
    for (int room = topic.settings().perCall(); room > 0 && whole < turns.size(); ) {
      Turn turn = turns.get(whole);
      int end = Math.min(turn.size(), ofNext + room);
      parts.add(end - ofNext == turn.size() ? turn : turn.part(ofNext, end));
      room -= end - ofNext;
      whole += end == turn.size() ? 1 : 0;
      ofNext = end == turn.size() ? 0 : end;
    }
    Call call = new Call(parts, first && Turn.count(parts) == 1, tenure, deadline, handler);
    call.onHang = () -> onHang.accept(call);
    return call;
  }

  /** The call that is running, or else the last that ran. */
  synchronized Call last() {
    return last;
  }

  /** Whether it has messages that no call has had. */
  synchronized boolean hasMore() {
    return !closed && whole < turns.size();
  }

  /** How long further calls may begin. */
  Duration openFor() {
    return Duration.ofNanos(closes.nanosLeft());
  }

  /** Takes the last call as successful. Returns the next, or null if it is time to commit. */
  synchronized @Nullable Call next() {
    inCall =
        hasMore()
            && !closes.passed()
            && lanes.stillWants(turns.get(whole))
            && rateAllows.getAsBoolean();
    if (!inCall) {
      close();
      return null;
    }
    last = call(ofLaterCalls, false);
    return last;
  }

  /** Allows no further call, and gives back the turns that have had none. */
  synchronized void close() {
    if (!closed) {
      closed = true;
      turns.subList(ofNext > 0 ? whole + 1 : whole, turns.size()).forEach(lanes::giveBack);
    }
  }

  /** Closes it, and returns the turns as far as they have been called. */
  synchronized List<Turn> called() {
    close();
    List<Turn> called = new ArrayList<>(turns.subList(0, whole));
    if (ofNext > 0) {
      called.add(turns.get(whole).part(0, ofNext));
    }
    return called;
  }

  /** How many messages it has taken. */
  int size() {
    return Turn.count(turns);
  }

  /** Whether a failure is that of the last message, since it came in a call for that one alone. */
  synchronized boolean knowsCulprit() {
    return inCall && Turn.count(last.turns) == 1;
  }
}
