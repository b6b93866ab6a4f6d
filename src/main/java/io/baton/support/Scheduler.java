package io.baton.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Runs all of a node's background work. One thread keeps the time and hands due work to a pool that
 * grows as needed, so a step that waits for a server delays no other.
 */
public final class Scheduler implements AutoCloseable {
  /** A piece of work that may block, and that an interrupt ends. */
  public interface Job {
    void run() throws InterruptedException;
  }

  private static final String IDLE = "baton.idle";

  private final FatalErrors fatal;
  private final ScheduledThreadPoolExecutor timer;
  private final ExecutorService pool;

  public Scheduler(FatalErrors fatal) {
    this.fatal = fatal;
    var discard = new ThreadPoolExecutor.DiscardPolicy(); // Only a closed scheduler refuses work.
    timer = new ScheduledThreadPoolExecutor(1, Threads.named("baton.timer", 0), discard);
    timer.setRemoveOnCancelPolicy(true);
    pool =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            SECONDS,
            new SynchronousQueue<>(),
            Threads.named(IDLE, 0),
            discard);
  }

  /** Makes a loop without starting it. Its steps run on a thread with this name. */
  public Loop loop(String name, Loop.Step step) {
    return new Loop(this, name, step);
  }

  /** Runs the job once, at once, on a thread with this name. */
  public void execute(String name, Job job) {
    Runnable named =
        () -> {
          Thread.currentThread().setName(name);
          run(job);
          Thread.currentThread().setName(IDLE);
        };
    run(() -> pool.execute(named)); // If no thread can be had, the job would be lost unnoticed.
  }

  /** Runs the task on the thread that keeps the time, so it must not wait for anything. */
  public Future<?> schedule(Runnable task, Duration after) {
    return timer.schedule(() -> run(task::run), after.toNanos(), NANOSECONDS);
  }

  /** Runs the job on the caller's thread, and reports whatever it throws as fatal. */
  public void run(Job job) {
    try {
      job.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | Error e) {
      fatal.threadDied(Thread.currentThread(), e);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    pool.shutdown();
  }
}
