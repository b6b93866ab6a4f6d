package io.baton.call;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.baton.config.Topic;
import io.baton.support.Loop;
import io.baton.support.MemoryBudget;
import io.baton.support.Scheduler;
import io.baton.support.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** A topic's handler threads, and the watchdog that holds their calls to the timeout. */
public final class HandlerPool implements AutoCloseable {
  /** After its timeout and interrupt, a call has this long to return before it counts as hung. */
  private static final long GRACE_NANOS = MILLISECONDS.toNanos(500);

  private static final Duration WATCH_EVERY = Duration.ofMillis(100);

  /** A body below this size needs no reservation: one for each thread is within any heap. */
  private static final int SMALL_KILOBYTES = 64;

  private final Topic topic;
  private final CallGate gate;
  private final Scheduler scheduler;
  private final ExecutorService threads;
  private final Loop watchdog;
  private final Set<Call> running = ConcurrentHashMap.newKeySet();
  private final Set<Call> hung = ConcurrentHashMap.newKeySet();
  private final int largeKilobytes;
  private final Semaphore largeBodies;
  private volatile boolean held;

  HandlerPool(Topic topic, MemoryBudget memory, CallGate gate, Scheduler scheduler) {
    this.topic = topic;
    this.gate = gate;
    this.scheduler = scheduler;
    threads =
        new ThreadPoolExecutor(
            topic.concurrency(),
            topic.concurrency(),
            0,
            SECONDS,
            new LinkedBlockingQueue<>(),
            Threads.named(topic.id("handler"), 0),
            new ThreadPoolExecutor.DiscardPolicy());
    largeKilobytes = (int) (memory.largeBodies() >> 10);
    largeBodies = new Semaphore(largeKilobytes, true);
    watchdog = scheduler.loop(topic.id("timeouts"), this::enforceTimeouts);
  }

  public void start() {
    gate.add(this);
    watchdog.start();
  }

  CallGate gate() {
    return gate;
  }

  void execute(Runnable turn) {
    threads.execute(
        () -> {
          if (held) {
            awaitRelease();
          }
          scheduler.run(turn::run);
        });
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
      Thread.currentThread().interrupt(); // The turn sees it, and gives its message back.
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
      while (running.contains(call) && watchdog.isStarted()) {
        Thread.sleep(WATCH_EVERY.toMillis());
      }
    }
  }

  /** Makes room for a message that is in no lane's cache. Null if there is none for now. */
  @Nullable Permit reserveMemory(int bytes) throws InterruptedException {
    int kilobytes = Math.min(largeKilobytes, bytes >> 10);
    if (kilobytes < SMALL_KILOBYTES) {
      return Permit.NONE;
    }
    return largeBodies.tryAcquire(kilobytes, 250, MILLISECONDS)
        ? new Permit(largeBodies, kilobytes)
        : null;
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

  private Duration enforceTimeouts() {
    for (Call call : running.toArray(Call[]::new)) {
      long left = call.deadline.nanosLeft();
      if (left <= 0) {
        call.interrupt();
      }
      synchronized (call) {
        if (left <= -GRACE_NANOS && call.abandon()) {
          running.remove(call);
          hung.add(call);
          scheduler.execute(topic.id("hung"), call.onHang);
        }
      }
    }
    return WATCH_EVERY;
  }

  /** How many calls for this batch hang. */
  long hungOn(String batch) {
    return hung.isEmpty()
        ? 0
        : hung.stream().filter(call -> call.turn.message().batch().equals(batch)).count();
  }

  /** Why no call could start now, if that is so. */
  public Optional<String> whyNotReady() {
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

  public void interruptAll() {
    running.forEach(Call::interrupt);
  }

  @Override
  public void close() {
    gate.remove(this);
    watchdog.stop(Duration.ZERO);
    threads.shutdownNow();
  }
}
