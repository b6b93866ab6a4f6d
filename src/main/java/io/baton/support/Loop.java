package io.baton.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A step that the {@link Scheduler} repeats, with a pause between two runs in which it holds no
 * thread. Runs never overlap, and each sees what the last one wrote.
 */
public final class Loop {
  /** The pause after which the step is not run again. */
  public static final Duration END = Duration.ofSeconds(Long.MAX_VALUE);

  /** The pause of a step that has nothing to do until it is woken. */
  public static final Duration UNTIL_WOKEN = Duration.ofDays(1);

  /** A pause of this length or more is a matter of routine, and not of haste. */
  private static final Duration ROUTINE = Duration.ofMillis(250);

  /** One round of the loop. */
  public interface Step {
    /** Returns the pause before the next run. An interrupt ends this run, and not the loop. */
    Duration run() throws InterruptedException;
  }

  private final Scheduler scheduler;
  private final String name;
  private final Step step;
  private volatile boolean started;
  private boolean woken;
  private boolean staggered;

  /** Whether a run is under way, or has been handed to the pool. */
  private boolean busy;

  private @Nullable Thread thread;
  private @Nullable Future<?> alarm;

  Loop(Scheduler scheduler, String name, Step step) {
    this.scheduler = scheduler;
    this.name = name;
    this.step = step;
  }

  /** A loop that was stopped can be started again. */
  public synchronized void start() {
    started = true;
    wake();
  }

  public boolean isStarted() {
    return started;
  }

  /** Cuts the pause short. During a run, it cancels the pause that follows. */
  public synchronized void wake() {
    woken = true;
    if (started && !busy) {
      busy = true;
      if (alarm != null) {
        alarm.cancel(false);
      }
      scheduler.execute(name, this::runUntilPause);
    }
  }

  private void runUntilPause() {
    Duration pause = Duration.ZERO;
    while (goesOnAfter(pause)) {
      try {
        pause = step.run();
      } catch (InterruptedException e) {
        pause = Duration.ZERO;
      } catch (RuntimeException | Error e) {
        goesOnAfter(END);
        throw e;
      }
    }
  }

  private synchronized boolean goesOnAfter(Duration pause) {
    Thread.interrupted(); // An interrupt that was meant for one run must not reach other work.
    started = started && !pause.equals(END);
    busy = started && (woken || pause.isZero());
    woken = false;
    thread = busy ? Thread.currentThread() : null;
    if (!busy) {
      alarm = started ? scheduler.schedule(this::wake, stagger(pause)) : null;
      notifyAll();
    }
    return busy;
  }

  /** Shortens the first routine pause, or the same loop of many topics would always run at once. */
  private Duration stagger(Duration pause) {
    if (staggered || pause.compareTo(ROUTINE) < 0 || pause.equals(UNTIL_WOKEN)) {
      return pause;
    }
    staggered = true;
    return Duration.ofNanos(ThreadLocalRandom.current().nextLong(pause.toNanos()));
  }

  /** Stops the loop and interrupts its run. Waits for that run to end, at most for this long. */
  public synchronized void stop(Duration patience) {
    if (thread != null) {
      thread.interrupt();
    }
    stopAfterRun(patience);
  }

  /** As {@link #stop}, but lets the run that is under way end by itself. */
  public synchronized void stopAfterRun(Duration patience) {
    started = false;
    Deadline deadline = Deadline.in(patience);
    try {
      while (busy && !deadline.passed()) {
        NANOSECONDS.timedWait(this, deadline.nanosLeft());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
