package io.baton.support;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/** Starts Baton's named background threads. */
public final class Threads {
  private Threads() {}

  /** Work that ends when it returns or is interrupted. */
  public interface Job {
    void run() throws InterruptedException;
  }

  public static Thread start(String name, Job job) {
    Thread thread =
        new Thread(
            () -> {
              try {
                job.run();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(Threads::halt);
    thread.start();
    return thread;
  }

  /** A stack size of 0 is the JVM's default. */
  public static ThreadFactory named(String name, long stackBytes) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(null, task, name + "-" + count.incrementAndGet(), stackBytes);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Waits for a thread to end, but not past the limit. */
  public static void join(Thread thread, Duration limit) {
    try {
      thread.join(limit.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A node that lost one of these threads would keep its batches and never move them. */
  private static void halt(Thread thread, Throwable error) {
    try {
      LoggerFactory.getLogger(Threads.class)
          .error("{} died. Stopping, so that other nodes take over.", thread.getName(), error);
    } finally {
      Runtime.getRuntime().halt(70);
    }
  }
}
