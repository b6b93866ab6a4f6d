package io.baton.call;

import io.baton.config.Topic;
import io.baton.lane.Tenure;
import io.baton.lane.Turn;
import io.baton.support.Deadline;
import io.baton.support.RouteClient;
import io.baton.support.Scheduler;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One attempt at one message, as the delivery and retry routes see it. */
final class Call {
  /** What the retry route has decided. */
  enum Verdict {
    RETRY,
    MOVE,
    PARK,
    DEAD_LETTER
  }

  final Turn turn;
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

  Call(Turn turn, Tenure tenure, Topic topic, RouteClient target, FailureJudge judge) {
    this.judge = judge;
    this.turn = turn;
    this.tenure = tenure;
    this.topic = topic;
    this.target = target;
    deadline = Deadline.in(topic.settings().timeout());
    outagesBefore = tenure.outages();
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
