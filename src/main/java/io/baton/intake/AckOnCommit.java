package io.baton.intake;

import io.baton.broker.Delivery;
import java.util.List;

/** Acknowledges a whole group at once, since a shared ledger now keeps its messages. */
public final class AckOnCommit implements AckPolicy {
  @Override
  public void committed(List<Committed> group) {
    Delivery last = group.get(group.size() - 1).delivery();
    last.feed().acknowledge(last.tag(), true);
  }
}
