package io.baton.support;

import static io.baton.rig.Eventually.PATIENCE;
import static io.baton.rig.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoopTest {
  private static final Duration LONG_PAUSE = Duration.ofDays(1);

  private final RecordedFatalErrors fatal = new RecordedFatalErrors();
  private final Scheduler scheduler = new Scheduler(fatal);
  private final AtomicInteger runs = new AtomicInteger();
  private final Semaphore exit = new Semaphore(0);
  private Loop loop;

  @AfterEach
  void close() {
    exit.release(100);
    loop.stop(PATIENCE);
    scheduler.close();
  }

  private void start(Loop.Step step) {
    loop =
        scheduler.loop(
            "test",
            () -> {
              runs.incrementAndGet();
              return step.run();
            });
    loop.start();
  }

  private Duration awaitExit() throws InterruptedException {
    exit.acquire();
    return LONG_PAUSE;
  }

  @Test
  void runsAgainAfterItsPause() {
    start(() -> Duration.ofMillis(1));
    await().until(() -> runs.get() >= 3);
  }

  @Test
  void aWakeDuringARunIsNotLost() {
    start(this::awaitExit);
    await().until(exit::hasQueuedThreads);
    loop.wake();
    exit.release();
    await().until(() -> runs.get() == 2);
  }

  @Test
  void runsNeverOverlapHoweverOftenItIsWoken() {
    AtomicInteger inside = new AtomicInteger();
    AtomicBoolean overlapped = new AtomicBoolean();
    start(
        () -> {
          overlapped.compareAndSet(false, inside.incrementAndGet() > 1);
          if (runs.get() < 500) {
            loop.wake();
            loop.start();
            Thread.yield();
          }
          inside.decrementAndGet();
          return LONG_PAUSE;
        });
    await().until(() -> runs.get() >= 500);
    assertThat(overlapped).isFalse();
  }

  @Test
  void stopInterruptsTheRunAndWaitsForItsEnd() throws Exception {
    Semaphore cleanUp = new Semaphore(0);
    AtomicBoolean ended = new AtomicBoolean();
    start(
        () -> {
          try {
            return awaitExit();
          } finally {
            cleanUp.acquireUninterruptibly();
            ended.set(true);
          }
        });
    await().until(exit::hasQueuedThreads);
    CompletableFuture<Boolean> endedFirst = stopElsewhere(() -> loop.stop(PATIENCE), ended);
    await().until(cleanUp::hasQueuedThreads);
    cleanUp.release();
    assertThat(endedFirst).succeedsWithin(PATIENCE).isEqualTo(true);
    assertThat(runs).hasValue(1);
  }

  @Test
  void stopAfterRunLetsTheRunEndByItself() {
    AtomicBoolean ended = new AtomicBoolean();
    start(
        () -> {
          exit.acquire();
          ended.set(true);
          return Duration.ZERO;
        });
    await().until(exit::hasQueuedThreads);
    CompletableFuture<Boolean> endedFirst = stopElsewhere(() -> loop.stopAfterRun(PATIENCE), ended);
    exit.release();
    assertThat(endedFirst).succeedsWithin(PATIENCE).isEqualTo(true);
    assertThat(runs).hasValue(1);
  }

  /** Returns once the stop has begun. The result is the flag as it stood when the stop returned. */
  private CompletableFuture<Boolean> stopElsewhere(Runnable stop, AtomicBoolean flag) {
    CompletableFuture<Boolean> result = new CompletableFuture<>();
    scheduler.execute(
        "stopper",
        () -> {
          stop.run();
          result.complete(flag.get());
        });
    await().until(() -> !loop.isStarted());
    return result;
  }

  @Test
  void aStoppedLoopCanBeStartedAgainAndItsInterruptIsForgotten() {
    AtomicBoolean interrupted = new AtomicBoolean();
    start(
        () -> {
          interrupted.set(Thread.currentThread().isInterrupted());
          exit.acquireUninterruptibly();
          return LONG_PAUSE;
        });
    await().until(exit::hasQueuedThreads);
    loop.stop(Duration.ZERO);
    loop.start();
    exit.release(2);
    await().until(() -> runs.get() == 2 && exit.availablePermits() == 0);
    assertThat(interrupted).isFalse();
  }

  @Test
  void endStopsTheLoopEvenIfItWasWoken() {
    start(
        () -> {
          loop.wake();
          return Loop.END;
        });
    await().until(() -> !loop.isStarted());
    loop.wake();
    loop.stopAfterRun(PATIENCE);
    assertThat(runs).hasValue(1);
    loop.start();
    await().until(() -> runs.get() == 2);
    assertThat(fatal.all()).isEmpty();
  }

  @Test
  void anExceptionEndsTheLoopAndIsReportedAsFatal() {
    var error = new IllegalStateException("broken");
    start(
        () -> {
          throw error;
        });
    await().untilAsserted(() -> assertThat(fatal.all()).containsExactly(error));
    assertThat(loop.isStarted()).isFalse();
    assertThat(runs).hasValue(1);
  }
}
