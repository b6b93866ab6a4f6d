package io.baton.intake;

import io.baton.broker.Feed;
import io.baton.ledger.Arrivals;
import io.baton.ledger.model.Payload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leaves a delivery unacknowledged until all that was stored from it is finished. A leader's ledger
 * is its own, so only the broker can give its messages to the next leader.
 */
public final class AckOnFinish implements AckPolicy {
  /** A stored message whose delivery is unacknowledged. */
  public record Held(long tag, int digest) {}

  private final Feed feed;
  private final Acknowledgements acknowledgements;
  private final Map<String, Held> byMsgId = new HashMap<>();
  private final Map<Long, Integer> unfinishedByTag = new HashMap<>();

  public AckOnFinish(Feed feed) {
    this.feed = feed;
    acknowledgements = new Acknowledgements(feed::acknowledge);
  }

  /** Acknowledges the deliveries from which nothing was stored, and holds the rest. */
  @Override
  public void committed(List<Committed> group) {
    List<Long> settled = new ArrayList<>();
    synchronized (this) {
      for (Committed one : group) {
        long tag = one.delivery().tag();
        acknowledgements.expect(tag);
        for (Arrivals.Arrival arrival : one.arrivals()) {
          byMsgId.put(
              arrival.ids().msgId(), new Held(tag, Payload.digest(arrival.payload().body())));
          unfinishedByTag.merge(tag, 1, Integer::sum);
        }
        if (one.arrivals().isEmpty()) {
          settled.add(tag);
        }
      }
      notifyAll();
    }
    acknowledgements.settle(settled);
  }

  /** How many messages are held. */
  public synchronized int size() {
    return byMsgId.size();
  }

  /**
   * Takes out a finished message. It may have to wait, since a sweep can find a message in the
   * ledger before its group gets here. Null if the feed ends first.
   */
  public synchronized @Nullable Held take(String msgId) throws InterruptedException {
    Held held;
    while ((held = byMsgId.remove(msgId)) == null && feed.isOpen()) {
      wait(100);
    }
    return held;
  }

  /** Acknowledges the deliveries that have no other unfinished message. */
  public void acknowledge(List<Held> finished) {
    List<Long> tags = new ArrayList<>();
    synchronized (this) {
      for (Held held : finished) {
        if (unfinishedByTag.computeIfPresent(held.tag(), (tag, n) -> n > 1 ? n - 1 : null)
            == null) {
          tags.add(held.tag());
        }
      }
    }
    acknowledgements.settle(tags);
  }
}
