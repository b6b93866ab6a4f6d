package io.baton.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.message.Ids;
import io.baton.rig.Eventually;
import io.baton.rig.Topics;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** What makes an outage and what ends it, on a clock that the test moves. */
class HandlerHealthTest {
  private final AtomicLong clock = new AtomicLong(Long.MAX_VALUE - 5);
  private final HandlerHealth health =
      new HandlerHealth(Topics.with("outage.batches=3", "outage.max=1m"), clock::incrementAndGet);

  private void fail(String... batches) {
    for (String batch : batches) {
      health.failed(new Ids(batch + "-1", batch), "HTTP 503");
    }
  }

  private void succeed() {
    health.succeeded(clock.incrementAndGet());
  }

  private void pass(Duration time) {
    clock.addAndGet(time.toNanos());
  }

  @Test
  void countsBatchesAndNotCalls() {
    fail("a", "a", "b", "a", "b");
    assertThat(health.isDown()).isFalse();
    fail("c");
    assertThat(health.isInOutage()).isTrue();
  }

  @Test
  void aSuccessBetweenBeginsTheCountAfresh() {
    fail("a", "b");
    succeed();
    fail("c", "d");
    assertThat(health.isDown()).isFalse();
  }

  @Test
  void messagesThatFailAgainAfterASuccessMakeNoOutage() {
    fail("a", "b", "c");
    succeed();
    fail("a", "b", "c");
    assertThat(health.isDown()).isFalse();
    fail("a", "b", "c");
    assertThat(health.isDown()).as("with no success since their last failure").isTrue();
  }

  @Test
  void onlyACallFromWithinTheOutageEndsIt() {
    AtomicInteger recoveries = new AtomicInteger();
    health.onRecovery(recoveries::incrementAndGet);
    long before = clock.incrementAndGet();
    fail("a", "b", "c");
    health.succeeded(before);
    assertThat(health.isDown()).isTrue();
    succeed();
    succeed();
    assertThat(health.isDown()).isFalse();
    assertThat(recoveries).hasValue(1);
  }

  @Test
  void anOutageRunsOutAndDoesNotBeginAgainWithoutASuccess() {
    fail("a", "b", "c");
    pass(Duration.ofSeconds(61));
    fail("d", "e", "f");
    assertThat(health.isDown()).isTrue();
    assertThat(health.isInOutage()).isFalse();
    succeed();
    fail("g", "h", "i");
    assertThat(health.isInOutage()).isTrue();
  }

  @Test
  void anOutageThatRanOutLongAgoDoesNotKeepTheNextFromBeginning() {
    fail("a", "b", "c");
    pass(Duration.ofDays(1));
    fail("d", "e");
    assertThat(health.isDown()).isFalse();
    fail("f");
    assertThat(health.isInOutage()).isTrue();
  }

  @Test
  void theTimeInWhichANodeIsRelievedDoesNotCount() {
    fail("a", "b", "c");
    health.setRelieved(true);
    pass(Duration.ofDays(1));
    assertThat(health.isInOutage()).isTrue();
    health.setRelieved(false);
    pass(Duration.ofSeconds(59));
    health.setRelieved(false);
    assertThat(health.isInOutage()).isTrue();
    pass(Duration.ofSeconds(2));
    assertThat(health.isInOutage()).isFalse();
  }

  @Test
  void afterAnOutageTheThirdCallWaitsForTheNextStep() throws Exception {
    fail("a", "b", "c");
    succeed();
    health.ramp().enter();
    health.ramp().enter();
    FutureTask<Permit> third = new FutureTask<>(health.ramp()::enter);
    Thread thread = new Thread(third);
    thread.start();
    Eventually.await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    assertThat(third).isNotDone();
    pass(Duration.ofMillis(250));
    Eventually.await().until(third::isDone);
    pass(Duration.ofSeconds(1));
    assertThat(health.ramp().enter()).isSameAs(Permit.NONE);
  }
}
