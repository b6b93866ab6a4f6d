package io.baton.cluster;

import io.baton.broker.Notice;
import java.util.Optional;

/** A strategy's part in the dispatch route, which reads what the nodes tell each other. */
public interface NoticeListener {
  /** Claims this node's share of an announced group. Empty if it takes no part in that group. */
  default Optional<Engine.Share> announced(Notice announcement) {
    return Optional.empty();
  }

  /** The broker has lost its connection to the process that held this will. */
  void willFired(String process, long number);

  /** Takes a notice that only this strategy's nodes send. */
  default void hear(Notice notice) {}

  /** Whether the notice has to come again if it could not be taken, and is not malformed. */
  default boolean mustNotLose(Notice notice) {
    return false;
  }
}
