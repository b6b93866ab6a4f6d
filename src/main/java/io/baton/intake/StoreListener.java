package io.baton.intake;

import io.baton.broker.Feed;
import io.baton.ledger.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A strategy's part in storing: it admits each feed, and passes stored messages on to the lanes.
 */
public interface StoreListener {
  /**
   * Called before a feed's first group is read or stored.
   *
   * @return how to acknowledge the feed's deliveries, or empty if this node should not store them
   */
  Optional<AckPolicy> begin(Feed feed) throws InterruptedException;

  /**
   * Called after a group's commit.
   *
   * @param stored null if the positions were lost with the commit's answer
   */
  void stored(Feed feed, long group, @Nullable List<StoredMessage> stored);
}
