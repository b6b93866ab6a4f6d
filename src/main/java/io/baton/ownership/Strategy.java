package io.baton.ownership;

import io.baton.broker.Notice;
import io.baton.intake.Settlement;
import io.baton.lane.Announcement;
import io.baton.lane.Work;
import io.baton.support.Deadline;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one topic's work comes to this node. */
public interface Strategy extends Settlement {
  /**
   * Begins to take part, in the background. Runs the callback when {@link #wantsIntake} changes.
   */
  void start(Runnable onChange);

  /** Why this node could not take work now, if that is so. */
  Optional<String> hindrance();

  /** Whether this node should consume the intake now. */
  boolean wantsIntake();

  int prefetch();

  /** The engine, while this node may own batches. */
  @Nullable Work work();

  /** Reads an announcement, which is whole only on the node that stored it. */
  default Announcement open(Notice announcement) {
    return Announcement.unpack(announcement.body());
  }

  /** A node's last will has fired. */
  void failOver(Notice will);

  /** Takes a notice that only this strategy's nodes send. After an exception it comes again. */
  default void hear(Notice notice) {}

  /** How many batches this node owns. */
  int batches();

  List<Presence> nodes();

  /** Stops or resumes the handlers on all nodes, each between two messages. */
  void pause(boolean on) throws IOException, InterruptedException;

  /** The node that handles everything, where there is one such. */
  default Optional<Leadership> leadership() {
    return Optional.empty();
  }

  /** The first step of a clean stop, while the intake is still consumed. */
  default void drain(Deadline deadline) throws InterruptedException {}

  /** Hands the batches over between two messages, and leaves. */
  void stop(Deadline deadline) throws InterruptedException;
}
