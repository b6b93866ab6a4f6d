package io.baton.lane;

import io.baton.support.Threads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Handler threads that wake only when they would help. Waking a thread costs more than a quick
 * call, so while calls are quick, one thread works through the queue and another watches that it
 * moves. While they are slow, every call gets a thread, as in an ordinary pool.
 */
final class Crew implements AutoCloseable {
  private static final long QUICK_NANOS = 200_000;

  /** A queue that has not moved for this long gets another thread. */
  private static final long STALL_NANOS = 1_000_000;

  /** Calls count as slow once about one in eight is. */
  private static final int SLOW_CALL = 8;

  private static final int SLOW = 4 * SLOW_CALL;

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition summons = lock.newCondition();
  private final Queue<Runnable> queue = new ArrayDeque<>();
  private final List<Thread> threads = new ArrayList<>();
  private final String name;
  private final int size;
  private int busy;
  private int slowness = SLOW;
  private long lastTaken = System.nanoTime();

  /** Threads that have been woken, or are watching the queue. */
  private int attentive;

  private volatile boolean closed;

  Crew(String name, int size) {
    this.name = name;
    this.size = size;
  }

  /** The task must not throw. */
  void execute(Runnable task) {
    lock.lock();
    try {
      queue.add(task);
      summon();
    } finally {
      lock.unlock();
    }
  }

  private void summon() {
    if (closed || attentive >= (slowness >= SLOW ? queue.size() : Math.min(1, queue.size()))) {
      return;
    }
    if (lock.hasWaiters(summons)) {
      attentive++;
      summons.signal();
    } else if (threads.size() < size) {
      attentive++;
      threads.add(Threads.start(name + "-" + (threads.size() + 1), this::work));
    }
  }

  private void work() {
    long took = -1;
    for (Runnable task; (task = next(took)) != null; ) {
      long start = System.nanoTime();
      task.run();
      took = System.nanoTime() - start;
      Thread.interrupted(); // What a task has left must not hit the next.
    }
  }

  /** Null when the crew is closed. A negative time says that this thread is new. */
  private @Nullable Runnable next(long took) {
    lock.lock();
    try {
      if (took < 0) {
        watch();
      } else {
        busy--;
        slowness =
            Math.max(0, Math.min(2 * SLOW, slowness + (took > QUICK_NANOS ? SLOW_CALL : -1)));
      }
      while (queue.isEmpty() && !closed) {
        summons.awaitUninterruptibly();
        watch();
      }
      Runnable task = closed ? null : queue.remove();
      busy++;
      lastTaken = System.nanoTime();
      summon();
      return task;
    } finally {
      lock.unlock();
    }
  }

  /** Returns when the queue is empty or needs this thread. */
  private void watch() {
    while (!queue.isEmpty()
        && busy > 0
        && slowness < SLOW
        && !closed
        && System.nanoTime() - lastTaken < STALL_NANOS) {
      lock.unlock();
      LockSupport.parkNanos(STALL_NANOS);
      lock.lock();
    }
    attentive--;
  }

  @Override
  public void close() {
    lock.lock();
    try {
      closed = true;
      summons.signalAll();
      threads.forEach(Thread::interrupt);
    } finally {
      lock.unlock();
    }
  }
}
