package io.baton.lane;

import io.baton.ledger.Backlog;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.StoredMessage;
import io.baton.support.Inbox;
import io.baton.support.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.function.Function;

/** Reads from the ledger for the lanes whose caches have run out, many lanes to a query. */
public final class LaneLoader {
  private static final int MAX_LANES = 2000;
  private static final int MAX_PER_LANE = 2000;

  /** A larger payload is read only when its turn comes. */
  private static final int MAX_CACHED_PAYLOAD = 64 << 10;

  private final Inbox<Lane> waiting;
  private final Backlog backlog;
  private final LedgerRetry retry;
  private final Lanes lanes;

  private int typicalBytes = 1024;

  public LaneLoader(
      Backlog backlog, LedgerRetry retry, Lanes lanes, Function<Loop.Step, Loop> loops) {
    this.backlog = backlog;
    this.retry = retry;
    this.lanes = lanes;
    waiting = new Inbox<>(loops, this::load);
  }

  public void add(Lane lane) {
    waiting.add(lane);
  }

  private void load(Lane first, BlockingQueue<Lane> following) throws InterruptedException {
    List<Lane> asking = new ArrayList<>(List.of(first));
    long budget = lanes.maxBytes();
    // Whatever sizes the rows turn out to have, one answer is at most a quarter of the budget.
    int maxPayload =
        lanes.freeBytes() < typicalBytes ? 0 : Math.min(2 * typicalBytes + 512, MAX_CACHED_PAYLOAD);
    int maxRows = (int) Math.max(1, Math.min(8 * MAX_LANES, budget / 4 / (maxPayload + 256)));
    following.drainTo(asking, Math.min(MAX_LANES, maxRows) - 1);
    Map<Lane, Backlog.Cursor> cursors = lanes.beginLoad(asking);
    long share = budget / Math.max(4, lanes.size()) / (typicalBytes + 256);
    int count =
        maxPayload == 0
            ? 1
            : (int) Math.max(1, Math.min(Math.min(share, MAX_PER_LANE), maxRows / asking.size()));
    List<StoredMessage> messages =
        retry.call(() -> backlog.read(cursors.values(), count, maxPayload));
    messages.stream()
        .mapToInt(message -> Math.min(message.bytes(), MAX_CACHED_PAYLOAD))
        .average()
        .ifPresent(mean -> typicalBytes = (int) mean);
    lanes.loaded(cursors, messages, count);
  }
}
