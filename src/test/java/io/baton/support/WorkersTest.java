package io.baton.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Eventually;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkersTest {
  private final Scheduler scheduler = new Scheduler(new RecordedFatalErrors());
  private final Workers workers = new Workers(scheduler, "test", 1);
  private final StringBuffer ran = new StringBuffer();

  @AfterEach
  void close() {
    workers.close();
    scheduler.close();
  }

  @Test
  void laterTasksLetTheOthersGoFirstAndStillProgress() {
    workers.hold(true);
    IntStream.range(0, 3).forEach(i -> workers.executeLater(() -> ran.append('r')));
    IntStream.range(0, 15).forEach(i -> workers.execute(() -> ran.append('f')));
    assertThat(ran).isEmpty();
    workers.hold(false);
    Eventually.await().until(() -> ran.length() == 18);
    assertThat(ran).hasToString("fffffffrfffffffrfr");
  }

  @Test
  void oneTasksInterruptDoesNotReachTheNext() {
    workers.hold(true);
    workers.execute(() -> Thread.currentThread().interrupt());
    workers.execute(() -> ran.append(Thread.currentThread().isInterrupted()));
    workers.hold(false);
    Eventually.await().until(() -> !ran.isEmpty());
    assertThat(ran).hasToString("false");
  }
}
