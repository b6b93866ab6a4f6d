package io.baton.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Every handler call of a node passes this gate, whatever its topic. It can therefore give the node
 * to one caller alone: a message that may crash the process, or a reload of the routes.
 */
public final class CallGate {
  private static final int ALL = Integer.MAX_VALUE;

  /** How long all topics wait for the running calls, when a moment without calls is wanted. */
  private static final Duration PATIENCE = Duration.ofMillis(200);

  /** Between two such waits, the topics work for at least this long. */
  private static final long REST_MILLIS = 500;

  private final Semaphore entries = new Semaphore(ALL, true);
  private final Set<HandlerPool> pools = ConcurrentHashMap.newKeySet();

  void add(HandlerPool pool) {
    pools.add(pool);
  }

  void remove(HandlerPool pool) {
    pools.remove(pool);
  }

  /** Waits for the right to call a handler. */
  Permit enter(boolean alone) throws InterruptedException {
    entries.acquire(alone ? ALL : 1);
    return new Permit(entries, alone ? ALL : 1);
  }

  /**
   * Runs the task in a moment without calls. A slow call is first waited out while everything goes
   * on. If calls are slow again then, their topics start no new ones, and the others still go on.
   */
  public void runBetweenCalls(Runnable task) throws InterruptedException {
    List<HandlerPool> held = new ArrayList<>();
    try {
      for (boolean first = true;
          !entries.tryAcquire(ALL, PATIENCE.toNanos(), NANOSECONDS);
          first = false) {
        List<HandlerPool> slow =
            pools.stream().filter(pool -> pool.isSlowerThan(PATIENCE)).toList();
        if (!first) {
          slow.forEach(pool -> pool.hold(true));
          held.addAll(slow);
        }
        for (HandlerPool pool : slow) {
          pool.awaitRunning();
        }
        Thread.sleep(REST_MILLIS);
      }
      try {
        task.run();
      } finally {
        entries.release(ALL);
      }
    } finally {
      held.forEach(pool -> pool.hold(false));
    }
  }
}
