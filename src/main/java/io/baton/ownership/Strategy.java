package io.baton.ownership;

import io.baton.broker.Notice;
import io.baton.intake.Settlement;
import io.baton.lane.Work;
import io.baton.support.Deadline;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one topic's work comes to this node. */
public interface Strategy extends Settlement {
  /** Begins to take part, in the background. */
  void start();

  /** Why this node could not take work now, if that is so. */
  Optional<String> hindrance();

  /** Whether this node should consume the intake now. */
  boolean wantsIntake();

  int prefetch();

  /** The engine, while this node may own batches. */
  @Nullable Work work();

  /** A node's last will has fired. */
  void failOver(Notice will);

  /** Hands the batches over between two messages, and leaves. */
  void stop(Deadline deadline) throws InterruptedException;
}
