package io.baton.support;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on at most so many of the scheduler's threads, and holds none while it has no tasks.
 */
public final class Workers implements Executor, AutoCloseable {
  /** While tasks of both kinds wait, one in this many is of the later kind. */
  private static final int LATER_EVERY = 8;

  private final Scheduler scheduler;
  private final String name;
  private final int limit;
  private final Queue<Runnable> first = new ArrayDeque<>();
  private final Queue<Runnable> later = new ArrayDeque<>();
  private final Set<Thread> threads = new HashSet<>();

  /** Whether a thread is on its way. It calls for the next, so that a burst wakes no crowd. */
  private boolean starting;

  private boolean held;
  private boolean closed;
  private long taken;

  public Workers(Scheduler scheduler, String name, int limit) {
    this.scheduler = scheduler;
    this.name = name;
    this.limit = limit;
  }

  @Override
  public synchronized void execute(Runnable task) {
    first.add(task);
    startAnother();
  }

  /** For a task that lets the others go first, and is never starved by them. */
  public synchronized void executeLater(Runnable task) {
    later.add(task);
    startAnother();
  }

  /** While they are held, no task begins. */
  public synchronized void hold(boolean hold) {
    held = hold;
    startAnother();
  }

  /** How many more tasks could run now. */
  public synchronized int idle() {
    return limit - threads.size();
  }

  private boolean hasTask() {
    return !held && !closed && !(first.isEmpty() && later.isEmpty());
  }

  private void startAnother() {
    if (!starting && threads.size() < limit && hasTask()) {
      starting = true;
      scheduler.execute(name, this::work);
    }
  }

  private void work() {
    for (Runnable task = begin(); task != null; task = next()) {
      scheduler.run(task::run);
    }
  }

  private synchronized @Nullable Runnable begin() {
    starting = false;
    threads.add(Thread.currentThread());
    return next();
  }

  private synchronized @Nullable Runnable next() {
    Thread.interrupted(); // An interrupt that was meant for one task must not reach other work.
    if (!hasTask()) {
      threads.remove(Thread.currentThread());
      return null;
    }
    boolean laterOnesTurn = first.isEmpty() || (++taken % LATER_EVERY == 0 && !later.isEmpty());
    Runnable task = (laterOnesTurn ? later : first).remove();
    startAnother();
    return task;
  }

  /** Interrupts the running tasks. No other begins. */
  @Override
  public synchronized void close() {
    closed = true;
    threads.forEach(Thread::interrupt);
  }
}
