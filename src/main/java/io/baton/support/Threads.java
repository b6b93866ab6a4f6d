package io.baton.support;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes named daemon threads. */
public final class Threads {
  private Threads() {}

  /** A stack size of 0 is the JVM's default. */
  public static ThreadFactory named(String name, long stackBytes) {
    AtomicInteger count = new AtomicInteger();
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return task -> {
      Thread thread = new Thread(null, task, name + "-" + count.incrementAndGet(), stackBytes);
      thread.setDaemon(true);
      thread.setContextClassLoader(loader); // Not that of whichever thread happens to need one.
      return thread;
    };
  }
}
