package io.baton.call;

import io.baton.config.Topic;
import io.baton.lane.Tenure;
import io.baton.lane.Turn;
import io.baton.support.Deadline;
import io.baton.support.RouteClient;
import io.baton.support.Scheduler;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One call of the handler, as the delivery and retry routes see it. */
final class Call {
  /** What the retry route has decided. */
  enum Verdict {
    RETRY,
    MOVE,
    PARK,
    DEAD_LETTER
  }

  /** What the call holds. */
  final List<Turn> turns;

  /** The first of those. */
  final Turn turn;

  /** Whether it has one message, and no other fails with it. Only such a call is an attempt. */
  final boolean alone;

  final Tenure tenure;
  final Topic topic;

  /** Where the topic's handler setting leads. */
  final RouteClient target;

  private final FailureJudge judge;
  final Deadline deadline;
  final long outagesBefore;
  Scheduler.Job onHang = () -> {};

  volatile @Nullable Judgement judgement;

  volatile @Nullable Verdict verdict;

  private final Thread thread = Thread.currentThread();
  private boolean interrupted;
  private boolean over;

  Call(List<Turn> turns, boolean alone, Tenure tenure, Deadline deadline, Handler handler) {
    this.turns = turns;
    this.alone = alone;
    turn = turns.get(0);
    this.tenure = tenure;
    this.deadline = deadline;
    topic = handler.topic();
    target = handler.target();
    judge = handler.judge();
    outagesBefore = tenure.outages();
  }

  boolean holds(String batch) {
    return turns.stream().anyMatch(one -> one.lane().batch().equals(batch));
  }

  int attempt() {
    return turn.history().attempts() + 1;
  }

  /** Whether Baton's own servers were away during the call, which may be why it has failed. */
  boolean metOwnOutage() {
    return tenure.outages() != outagesBefore || !tenure.isFresh();
  }

  /** Judges the failure once, whether the retry route or the recorder asks first. */
  Judgement judge(Throwable error) {
    Judgement made = judgement;
    if (made == null) {
      made = judge.judge(this, error);
      judgement = made;
    }
    return made;
  }

  synchronized void interrupt() {
    if (!over && !interrupted) {
      interrupted = true;
      thread.interrupt();
    }
  }

  /** An interrupted call has failed whatever it returns, since it may have stopped halfway. */
  synchronized boolean wasInterrupted() {
    return interrupted;
  }

  TimeoutException timeout() {
    return new TimeoutException(
        "The handler took longer than "
            + topic.setting("timeout")
            + ", "
            + topic.settings().timeout().toMillis()
            + " ms");
  }

  /** Gives the call up as hung. Returns false if it has ended after all. */
  synchronized boolean abandon() {
    boolean abandoned = !over;
    over = true;
    return abandoned;
  }

  /** Ends the call, on its own thread. Returns false if it had been abandoned as hung. */
  synchronized boolean end() {
    Thread.interrupted();
    return abandon();
  }
}
