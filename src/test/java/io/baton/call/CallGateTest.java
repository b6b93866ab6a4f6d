package io.baton.call;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CallGateTest {
  private final CallGate gate = new CallGate();

  @Test
  @Timeout(30)
  void waitsForASlowCallWithoutKeepingOthersOut() throws Exception {
    Permit slowCall = gate.enter(false);
    CountDownLatch inside = new CountDownLatch(1);
    Semaphore leave = new Semaphore(0);
    Thread reloader =
        start(
            () -> {
              gate.runBetweenCalls(
                  () -> {
                    inside.countDown();
                    leave.acquireUninterruptibly();
                  });
              return true;
            });
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> reloader.getState() == Thread.State.TIMED_WAITING);

    gate.enter(false).release();
    assertThat(inside.getCount()).as("the task ran beside a call").isOne();
    slowCall.release();
    inside.await();

    Thread caller =
        start(
            () -> {
              gate.enter(false).release();
              return true;
            });
    await("a call during the task waits").until(() -> caller.getState() == Thread.State.WAITING);
    leave.release();
    caller.join();
    gate.enter(true).release();
  }

  private static Thread start(Callable<Boolean> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
