package io.baton.lane;

import io.baton.support.Deadline;
import io.baton.support.Threads;
import io.baton.topic.Topic;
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
  final Plant plant;
  final Deadline deadline;
  final long outagesBefore;
  Threads.Job onHang = () -> {};

  /** No further attempt can help. */
  volatile boolean hopeless;

  volatile @Nullable Verdict verdict;

  private final Thread thread = Thread.currentThread();
  private boolean interrupted;
  private boolean over;

  Call(Turn turn, Tenure tenure, Plant plant) {
    this.turn = turn;
    this.tenure = tenure;
    this.plant = plant;
    deadline = Deadline.in(plant.topic().settings().timeout());
    outagesBefore = tenure.outages();
  }

  int attempt() {
    return turn.trouble().attempts() + 1;
  }

  synchronized void interrupt() {
    if (!over && !interrupted) {
      interrupted = true;
      thread.interrupt();
    }
  }

  /** Then it has failed whatever it returns: it may have swallowed the interrupt halfway. */
  synchronized boolean wasInterrupted() {
    return interrupted;
  }

  TimeoutException timeout() {
    Topic topic = plant.topic();
    return new TimeoutException(
        "The handler took longer than "
            + topic.setting("timeout")
            + ", "
            + topic.settings().timeout().toMillis()
            + " ms");
  }

  /** Returns false if the call has ended after all. */
  synchronized boolean abandon() {
    boolean abandoned = !over;
    over = true;
    return abandoned;
  }

  /** On the call's own thread. Returns false if it had been abandoned. */
  synchronized boolean end() {
    Thread.interrupted();
    return abandon();
  }
}
