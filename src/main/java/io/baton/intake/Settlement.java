package io.baton.intake;

import io.baton.broker.Delivery;
import io.baton.broker.Feed;
import io.baton.ledger.Stored;
import java.util.List;
import java.util.Map;

/** What follows a group's commit. Strategies differ in when the broker may forget a message. */
public interface Settlement {
  /**
   * Called before a feed's first group is read or stored.
   *
   * @return false if this node should not store from it after all
   */
  default boolean begin(Feed feed) throws InterruptedException {
    return true;
  }

  /**
   * Settles a group.
   *
   * @param group the group's number, or 0 if it stored nothing
   * @param stored empty too if the positions were lost with the commit's answer
   * @param deliveries every delivery in it, in order, with the ids that were stored from it
   */
  void committed(
      long group, List<Stored> stored, List<Map.Entry<Delivery, List<String>>> deliveries);
}
