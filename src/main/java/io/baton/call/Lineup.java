package io.baton.call;

import io.baton.config.Topic;
import io.baton.lane.Lane;
import io.baton.lane.Lanes;
import io.baton.lane.Room;
import io.baton.lane.Turn;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Brings queued lanes to the handler's threads. Lanes that have the same limit stand in one line
 * and share rounds, so that messages under suspicion hold up no others.
 */
final class Lineup {
  /** What runs on a handler thread. It takes its turns only when it is ready for them. */
  interface Taker {
    /** Returns whether an outage has held a turn back. */
    boolean take(Supplier<List<Turn>> turns);
  }

  private final Handler handler;
  private final Lanes lanes;
  private final OutageGate outage;
  private final Taker taker;
  private final Map<Integer, Line> lines = new ConcurrentHashMap<>();

  Lineup(Handler handler, Lanes lanes, OutageGate outage, Taker taker) {
    this.handler = handler;
    this.lanes = lanes;
    this.outage = outage;
    this.taker = taker;
  }

  /** A probe of a handler that is down has one message. */
  void add(Lane lane) {
    int limit = Math.min(lane.limit(), handler.topic().perRound());
    if (limit == 1 || handler.health().isDown()) {
      handler.pool().execute(() -> takeAlone(lane), lane.hasFailed());
    } else {
      lines.computeIfAbsent(limit, Line::new).add(lane);
    }
  }

  private void takeAlone(Lane lane) {
    if (!taker.take(() -> lanes.start(new ArrayDeque<>(List.of(lane)), new Room(1, 1)))) {
      outage.ended(lane);
    }
  }

  /** One thread at a time takes from it, and calls for the next if any lane is left. */
  private final class Line {
    private final int limit;
    private final Queue<Lane> waiting = new LinkedBlockingQueue<>();
    private final AtomicBoolean served = new AtomicBoolean();

    Line(int limit) {
      this.limit = limit;
    }

    void add(Lane lane) {
      waiting.add(lane);
      callForThread();
    }

    private void callForThread() {
      if (!waiting.isEmpty() && !served.getAndSet(true)) {
        handler.pool().execute(() -> taker.take(this::start), false);
      }
    }

    private List<Turn> start() {
      try {
        return lanes.start(waiting, new Room(Math.min(limit, handler.roundSize().now()), share()));
      } finally {
        served.set(false);
        callForThread();
      }
    }

    /** A transaction's calls follow each other, so it leaves some batches to idle threads. */
    private int share() {
      Topic topic = handler.topic();
      return topic.takesLists() ? limit : 1 + waiting.size() / (1 + handler.pool().idleThreads());
    }
  }
}
