package io.baton.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Topics;
import io.baton.support.MemoryBudget;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.Scheduler;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HandlerPoolTest {
  private final Scheduler scheduler = new Scheduler(new RecordedFatalErrors());
  private final HandlerPool pool =
      new HandlerPool(
          Topics.with("concurrency=8"), MemoryBudget.ofHeap(1), new CallGate(), scheduler);

  @AfterEach
  void close() {
    pool.close();
    scheduler.close();
  }

  private void runQuickTasks() throws InterruptedException {
    CountDownLatch done = new CountDownLatch(20_000);
    LongStream.range(0, done.getCount()).forEach(i -> pool.execute(done::countDown, false));
    assertThat(done.await(1, TimeUnit.MINUTES)).isTrue();
  }

  private void block(Semaphore entered, Semaphore exit) {
    pool.execute(
        () -> {
          entered.release();
          exit.acquireUninterruptibly();
        },
        false);
  }

  @Test
  void callsThatTurnSlowGetEveryThreadAndNoMore() throws InterruptedException {
    runQuickTasks();
    Semaphore entered = new Semaphore(0);
    Semaphore exit = new Semaphore(0);
    IntStream.range(0, 9).forEach(i -> block(entered, exit));

    assertThat(entered.tryAcquire(8, 1, TimeUnit.MINUTES)).isTrue();
    assertThat(entered.availablePermits()).isZero();
    exit.release(9);
    assertThat(entered.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  void stuckCallsHoldUpNoOthers() throws InterruptedException {
    runQuickTasks();
    Semaphore exit = new Semaphore(0);
    IntStream.range(0, 7).forEach(i -> block(new Semaphore(0), exit));

    runQuickTasks();
    exit.release(7);
  }
}
