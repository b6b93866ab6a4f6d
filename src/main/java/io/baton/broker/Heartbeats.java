package io.baton.broker;

import io.baton.support.Scheduler;
import io.baton.support.Threads;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends the heartbeats of all connections, in place of a thread for each. A write can block, so it
 * runs in the scheduler's pool, and holds up no other connection's.
 */
final class Heartbeats extends ScheduledThreadPoolExecutor {
  private final Scheduler scheduler;

  Heartbeats(Scheduler scheduler) {
    super(1, Threads.named("baton.heartbeats", 0), new DiscardPolicy());
    this.scheduler = scheduler;
    setRemoveOnCancelPolicy(true);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable beat, long delay, long period, TimeUnit unit) {
    AtomicBoolean writing = new AtomicBoolean();
    Scheduler.Job write =
        () -> {
          beat.run();
          writing.set(false);
        };
    Runnable handOver =
        () -> {
          if (writing.compareAndSet(false, true)) {
            scheduler.execute("baton.heartbeat", write);
          }
        };
    // With a fixed rate, all that a freeze has missed would be made up for at once.
    return scheduleWithFixedDelay(handOver, delay, period, unit);
  }
}
