package io.baton.support;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A queue, and the loop that reads it. It holds a thread only while items keep coming. */
public final class Inbox<T> {
  /** After an item, the thread waits this long for the next before it returns to the pool. */
  private static final long LINGER_MILLIS = 250;

  /** Deals with the first item, and with as many of the following as it cares to take. */
  public interface Reader<T> {
    void read(T first, BlockingQueue<T> following) throws InterruptedException;
  }

  private final BlockingQueue<T> queue;
  private final Reader<T> reader;
  private final Loop.Step whenEmpty;
  private final Loop loop;
  private boolean lingering;

  /**
   * @param loops makes the loop for a step, which the caller starts and stops
   */
  public Inbox(Function<Loop.Step, Loop> loops, Reader<T> reader) {
    this(loops, Integer.MAX_VALUE, reader, () -> Loop.UNTIL_WOKEN);
  }

  /**
   * @param whenEmpty runs when no item has come, and returns the pause before it runs again
   */
  public Inbox(
      Function<Loop.Step, Loop> loops, int capacity, Reader<T> reader, Loop.Step whenEmpty) {
    this.reader = reader;
    this.whenEmpty = whenEmpty;
    queue = new LinkedBlockingQueue<>(capacity);
    loop = loops.apply(this::step);
  }

  public Loop loop() {
    return loop;
  }

  /** Returns false if it is full. */
  public boolean add(T item) {
    boolean added = queue.offer(item);
    loop.wake();
    return added;
  }

  public boolean isEmpty() {
    return queue.isEmpty();
  }

  private Duration step() throws InterruptedException {
    T first = queue.poll(lingering ? LINGER_MILLIS : 0, TimeUnit.MILLISECONDS);
    lingering = first != null;
    if (first == null) {
      return whenEmpty.run();
    }
    reader.read(first, queue);
    return Duration.ZERO;
  }
}
