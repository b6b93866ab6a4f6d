package io.baton.lane;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PauseTest {
  @Test
  @Timeout(30)
  void waitsForASlowCallWithoutKeepingOthersOut() throws Exception {
    Runnable slowCall = Calls.enter(false);
    FutureTask<Pause> beginning = new FutureTask<>(Pause::begin);
    Thread reloader = new Thread(beginning);
    reloader.start();
    try {
      await()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> reloader.getState() == Thread.State.TIMED_WAITING);
      Calls.enter(false).run();
      assertThat(beginning).isNotDone();
    } finally {
      slowCall.run();
    }

    try (Pause pause = beginning.get(20, SECONDS)) {
      assertThat(Calls.tryToEnterAlone(Duration.ZERO)).as("a call during the pause").isNull();
    }
    Calls.enter(true).run();
  }
}
