package io.baton.call;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.config.Topic;
import io.baton.support.Durations;
import io.baton.support.Loop;
import io.baton.support.MemoryBudget;
import io.baton.support.Scheduler;
import io.baton.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;

/** A topic's handler threads, and the watchdog that holds their calls to the timeout. */
public final class HandlerPool implements AutoCloseable {
  /** After its timeout and interrupt, a call has this long to return before it counts as hung. */
  private static final long GRACE_NANOS = MILLISECONDS.toNanos(500);

  private static final Duration WATCH_EVERY = Duration.ofMillis(100);

  private static final Duration WATCH_WHEN_IDLE = Duration.ofSeconds(1);

  private final Topic topic;
  private final CallGate gate;
  private final Scheduler scheduler;
  private final Workers threads;
  private final Loop watchdog;
  private final Set<Call> running = ConcurrentHashMap.newKeySet();
  private final Set<Call> hung = ConcurrentHashMap.newKeySet();
  private final LargeBodies largeBodies;

  HandlerPool(Topic topic, MemoryBudget memory, CallGate gate, Scheduler scheduler) {
    this.topic = topic;
    this.gate = gate;
    this.scheduler = scheduler;
    threads = new Workers(scheduler, topic.id("handler"), topic.concurrency());
    largeBodies = new LargeBodies(memory.largeBodies());
    watchdog = scheduler.loop(topic.id("timeouts"), this::enforceTimeouts);
  }

  public void start() {
    gate.add(this);
    watchdog.start();
  }

  CallGate gate() {
    return gate;
  }

  /** First tries go before retries. */
  void execute(Runnable turn, boolean retry) {
    if (retry) {
      threads.executeLater(turn);
    } else {
      threads.execute(turn);
    }
  }

  int idleThreads() {
    return threads.idle();
  }

  /** The task must not block. */
  Future<?> schedule(Runnable task, Duration after) {
    return scheduler.schedule(task, after);
  }

  /** While it is held, this topic begins no turn. */
  void hold(boolean hold) {
    threads.hold(hold);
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

  LargeBodies largeBodies() {
    return largeBodies;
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
    return running.isEmpty()
        ? Durations.min(WATCH_WHEN_IDLE, topic.settings().timeout().dividedBy(4).plusMillis(1))
        : WATCH_EVERY;
  }

  /** How many calls for this batch hang. Those with other messages count once one has alone. */
  long hungOn(String batch) {
    List<Call> calls =
        hung.isEmpty() ? List.of() : hung.stream().filter(call -> call.holds(batch)).toList();
    return calls.stream().noneMatch(call -> call.alone) ? 0 : calls.size();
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
    threads.close();
  }
}
