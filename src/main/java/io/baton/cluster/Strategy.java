package io.baton.cluster;

import io.baton.intake.StoreListener;
import io.baton.support.Deadline;
import java.util.Optional;

/** How one topic's work comes to this node. */
public interface Strategy {
  /**
   * Begins to take part, in the background. Runs the callback when {@link #wantsIntake} changes.
   */
  void start(Runnable onChange);

  /** Why this node could not take work now, if that is so. */
  Optional<String> whyNotReady();

  /** Whether this node should consume the intake now. */
  boolean wantsIntake();

  /** The first step of a clean stop, while the intake is still consumed. */
  default void drain(Deadline deadline) throws InterruptedException {}

  /** Hands the batches over between two messages, and leaves. */
  void stop(Deadline deadline) throws InterruptedException;

  /** A strategy, with its parts that the intake, the other nodes and an operator talk to. */
  record Parts(Strategy strategy, StoreListener stores, NoticeListener notices, ClusterView view) {}
}
