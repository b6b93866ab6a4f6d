package io.baton.intake;

import io.baton.broker.Delivery;
import io.baton.ledger.Arrivals;
import java.util.List;

/**
 * Decides when the broker may forget a feed's deliveries: {@link AckOnCommit} under claim, and
 * {@link AckOnFinish} under pinned and lowest-ip.
 */
public interface AckPolicy {
  /** A delivery, and the messages that were stored from it: usually one, or none. */
  record Committed(Delivery delivery, List<Arrivals.Arrival> arrivals) {}

  /** Takes every delivery of a group, in order, once the group is committed (invariant 1). */
  void committed(List<Committed> group);
}
