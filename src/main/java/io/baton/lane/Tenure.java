package io.baton.lane;

import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import java.util.List;
import java.util.OptionalLong;

/** One unbroken time in which this node may own batches. The strategy grants it and ends it. */
public interface Tenure {
  Member member();

  /** Whether no other node can have taken over yet. */
  boolean isFresh();

  /** Waits until it is fresh, or returns false because it has ended. */
  boolean awaitFresh() throws InterruptedException;

  /** Rises with every outage. A call that failed across one is not counted against its message. */
  long outages();

  /**
   * Whether the batch should be on this node.
   *
   * @param avoid a member that it should not be on if there is any other, or 0
   */
  boolean wants(String batch, long avoid);

  /** Whether another node could try a message. */
  boolean hasPeer();

  /** Lends the batch to a node that needs one for a probe. False if none does. */
  default boolean lend(String batch) {
    return false;
  }

  /** The epoch of all its claims, unless each takes one from the ledger. */
  default OptionalLong epoch() {
    return OptionalLong.empty();
  }

  /** Called when the ledger has these as finished. Their lanes go on only if it returns true. */
  default boolean finished(List<StoredMessage> messages, MessageState state)
      throws InterruptedException {
    return true;
  }

  /** Ends the tenure, for example because the ledger has fenced this member. */
  void end();
}
