package io.baton.lane;

import io.baton.ledger.model.StoredMessage;
import io.baton.support.MemoryPool;

/** Fills the lanes' caches within a topic's part of the memory. {@link Lanes} guards it. */
final class LaneCaches {
  private final MemoryPool.Account account;
  private long bytes;

  LaneCaches(MemoryPool pool) {
    account = pool.open();
  }

  /** How much the caches may hold together. Any thread may ask. */
  long maxBytes() {
    return account.limit();
  }

  long freeBytes() {
    return maxBytes() - bytes;
  }

  /**
   * Adds the message if it is the lane's next (invariant 3), and fits.
   *
   * @param lanes how many lanes share the memory
   */
  void add(Lane lane, StoredMessage message, int lanes) {
    if (message.position() < lane.next()) {
      return;
    }
    int weight = Lane.weight(message);
    long maxBytes = maxBytes();
    boolean fits =
        bytes + weight <= maxBytes
            && (lane.cache.isEmpty() || lane.cachedBytes + weight <= maxBytes / Math.max(4, lanes));
    if (message.position() > lane.next() || (!fits && !lane.cache.isEmpty())) {
      lane.behind = true;
      return;
    }
    // The head is cached even when memory is short, so that the lane can move.
    StoredMessage kept = fits ? message : message.withoutPayload();
    lane.cache.add(kept);
    count(lane, Lane.weight(kept));
  }

  void removeHead(Lane lane) {
    count(lane, -Lane.weight(lane.cache.removeFirst()));
  }

  /** Empties the lane's cache, so that it has to read from the ledger again. */
  void forget(Lane lane) {
    lane.behind |= !lane.cache.isEmpty();
    lane.cache.clear();
    count(lane, -lane.cachedBytes);
  }

  private void count(Lane lane, long more) {
    lane.cachedBytes += more;
    bytes += more;
    account.set(bytes);
  }
}
