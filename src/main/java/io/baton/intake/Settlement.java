package io.baton.intake;

import io.baton.broker.Delivery;
import io.baton.broker.Feed;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Stored;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  /** A delivery, and the messages that were stored from it: usually one, or none. */
  record Outcome(Delivery delivery, List<Arrivals.Arrival> arrivals) {}

  /**
   * Settles a group.
   *
   * @param group the group's number, or 0 if there was nothing to commit
   * @param stored null if the positions were lost with the commit's answer
   * @param outcomes every delivery in it, in order
   */
  void committed(long group, @Nullable List<Stored> stored, List<Outcome> outcomes);
}
