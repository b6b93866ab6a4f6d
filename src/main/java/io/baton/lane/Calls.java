package io.baton.lane;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.support.Memory;
import io.baton.support.Threads;
import io.baton.topic.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A topic's handler threads, and the watch on how long their calls take. */
public final class Calls implements AutoCloseable {
  /** Shared by all topics, so that a call which may kill the process can have it to itself. */
  private static final Semaphore PROCESS = new Semaphore(Integer.MAX_VALUE, true);

  private static final Set<Calls> OPEN = ConcurrentHashMap.newKeySet();

  /** After its timeout and interrupt, a call has this long to return before it counts as hung. */
  private static final long GRACE_NANOS = MILLISECONDS.toNanos(500);

  private static final long WATCH_MILLIS = 100;

  /** One such body for each thread is within any heap. */
  private static final int SMALL_KILOBYTES = 64;

  private final Topic topic;
  private final Crew threads;
  private final ScheduledExecutorService timer;
  private final Set<Call> running = ConcurrentHashMap.newKeySet();
  private final Set<Call> hung = ConcurrentHashMap.newKeySet();
  private final int largeKilobytes;
  private final Semaphore largeBodies;
  private volatile boolean held;

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The watch throws nothing, and ends with the timer.
  public Calls(Topic topic, Memory memory) {
    this.topic = topic;
    threads = new Crew(topic.id("handler"), topic.concurrency());
    timer = Executors.newSingleThreadScheduledExecutor(Threads.named(topic.id("timer"), 0));
    largeKilobytes = (int) (memory.largeBodies() >> 10);
    largeBodies = new Semaphore(largeKilobytes, true);
    timer.scheduleWithFixedDelay(this::watch, WATCH_MILLIS, WATCH_MILLIS, MILLISECONDS);
    OPEN.add(this);
  }

  void execute(Runnable task) {
    threads.execute(
        () -> {
          if (held) {
            awaitRelease();
          }
          task.run();
        });
  }

  static List<Calls> ofAllTopics() {
    return List.copyOf(OPEN);
  }

  /** While it is held, this topic begins no turn. */
  synchronized void hold(boolean hold) {
    held = hold;
    notifyAll();
  }

  private synchronized void awaitRelease() {
    try {
      while (held) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // For the task, which knows what to do about it.
    }
  }

  /** Whether a call has been running for half of that time or more. */
  boolean isSlowerThan(Duration time) {
    long left = topic.settings().timeout().minus(time.dividedBy(2)).toNanos();
    return running.stream().anyMatch(call -> call.deadline.nanosLeft() < left);
  }

  /** Waits until the calls that are running now have ended, or count as hung. */
  void awaitRunning() throws InterruptedException {
    for (Call call : running.toArray(Call[]::new)) {
      while (running.contains(call) && OPEN.contains(this)) {
        Thread.sleep(WATCH_MILLIS);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lane ignores a wake that is out of date.
  void schedule(Runnable task, Duration after) {
    timer.schedule(task, after.toNanos(), NANOSECONDS);
  }

  /**
   * Makes room for a body that is in no lane's cache. Run the result, once or more, to give it
   * back. Null if there is none for now.
   */
  @Nullable Runnable reserve(int bytes) throws InterruptedException {
    int kilobytes = Math.min(largeKilobytes, bytes >> 10);
    if (kilobytes < SMALL_KILOBYTES) {
      return () -> {};
    }
    return largeBodies.tryAcquire(kilobytes, 250, MILLISECONDS)
        ? once(() -> largeBodies.release(kilobytes))
        : null;
  }

  /** Waits for the right to call a handler. Run the result, once or more, to give it back. */
  static Runnable enter(boolean alone) throws InterruptedException {
    int permits = alone ? Integer.MAX_VALUE : 1;
    PROCESS.acquire(permits);
    return once(() -> PROCESS.release(permits));
  }

  /** Like {@code enter(true)}, but null if calls still run after that time. */
  static @Nullable Runnable tryToEnterAlone(Duration patience) throws InterruptedException {
    return PROCESS.tryAcquire(Integer.MAX_VALUE, patience.toNanos(), NANOSECONDS)
        ? once(() -> PROCESS.release(Integer.MAX_VALUE))
        : null;
  }

  private static Runnable once(Runnable action) {
    AtomicBoolean due = new AtomicBoolean(true);
    return () -> {
      if (due.getAndSet(false)) {
        action.run();
      }
    };
  }

  void begin(Call call) {
    running.add(call);
  }

  /** Returns false if the call had hung, in which case its failure is recorded already. */
  boolean end(Call call) {
    boolean inTime = call.end();
    synchronized (call) {
      running.remove(call);
      hung.remove(call);
    }
    return inTime;
  }

  private void watch() {
    for (Call call : running.toArray(Call[]::new)) {
      long left = call.deadline.nanosLeft();
      if (left <= 0) {
        call.interrupt();
      }
      synchronized (call) {
        if (left <= -GRACE_NANOS && call.abandon()) {
          running.remove(call);
          hung.add(call);
          Threads.start(topic.id("hung"), call.onHang);
        }
      }
    }
  }

  long hungOn(String batch) {
    return hung.isEmpty()
        ? 0
        : hung.stream().filter(call -> call.turn.message().batch().equals(batch)).count();
  }

  /** Why no call could start now, if that is so. */
  public Optional<String> hindrance() {
    return allHung()
        ? Optional.of("every handler thread hangs past its timeout")
        : Optional.empty();
  }

  public boolean allHung() {
    return hung.size() >= topic.concurrency();
  }

  /** Whether a call is running that has not been given up on. */
  public boolean isBusy() {
    return !running.isEmpty();
  }

  void interruptAll() {
    running.forEach(Call::interrupt);
  }

  @Override
  public void close() {
    OPEN.remove(this);
    timer.shutdownNow();
    threads.close();
  }
}
