package io.baton.cluster;

import static io.baton.rig.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;

import io.baton.lane.FakeTenure;
import io.baton.ledger.Claims;
import io.baton.ledger.Outcomes;
import io.baton.ledger.Timeline;
import io.baton.message.Ids;
import io.baton.rig.CoreFixture;
import io.baton.support.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.junit.jupiter.api.Test;

/** Who goes first when there are more batches than lanes, of which there are 1,000 here. */
class EngineSchedulingTest extends CoreFixture {
  private final FakeTenure tenure = new FakeTenure(join("self"));
  private final Semaphore mayCall = new Semaphore(0);
  private Engine engine;

  private void start(Processor handler, String... settings) throws Exception {
    memory = MemoryBudget.of(1 << 20, 1);
    engine = closeAfterwards(engines(handler, settings).factory().start(tenure));
    closeAfterwards(tenure::end);
    closeAfterwards(() -> mayCall.release(1_000_000));
  }

  private void send(String... msgIds) {
    engine.claim(store(msgIds)).ifPresent(Engine.Share::offerOwned);
  }

  private static void failIfBad(Exchange exchange) {
    if (Ids.of(exchange.getMessage()).msgId().startsWith("bad")) {
      exchange.setException(new IllegalStateException("no"));
    }
  }

  private void awaitLaterTime() {
    long now = ledger.timeline().now().time();
    await().until(() -> ledger.timeline().now().time() > now + 1);
  }

  @Test
  void theOldestGoesFirstWhateverItsName() throws Exception {
    start(exchange -> mayCall.acquire(), "concurrency=1");
    for (String[] group :
        List.of(
            heads("order-a", 1500),
            heads("zebra", 1),
            heads("invoice", 1),
            heads("order-b", 1500))) {
      send(group);
      await().until(() -> engine.batches() == 1000);
      awaitLaterTime();
    }
    mayCall.release(1_000_000);
    await().until(() -> calls.size() == 3002);
    // Batches that are claimed together begin in any order.
    assertThat(calls.indexOf("zebra0-1")).isBetween(1250, 1750);
    assertThat(calls.indexOf("invoice0-1")).isBetween(1250, 1750);
  }

  @Test
  void aHealthyMessageGoesAheadOfRetriesWhichAllGoOn() throws Exception {
    AtomicBoolean stepwise = new AtomicBoolean();
    start(
        exchange -> {
          if (stepwise.get()) {
            mayCall.acquire();
          }
          failIfBad(exchange);
        },
        "concurrency=1",
        "retry.attempts=1000",
        "retry.delay=1ms",
        "retry.max-delay=1ms");
    send(heads("bad", 1500));
    await().until(() -> Set.copyOf(calls).size() == 1500);
    stepwise.set(true);
    await().until(mayCall::hasQueuedThreads);
    int before = calls.size();

    send("good1");
    stepwise.set(false);
    mayCall.release();

    awaitHandled("good1");
    assertThat(calls.indexOf("good1") - before).isLessThanOrEqualTo(1);
    await().until(() -> calls.stream().skip(before).distinct().count() == 1501);
  }

  @Test
  void retryAfterRunsOutEvenForBatchesThatKeepNoLane() throws Exception {
    Exception busy =
        new HttpOperationFailedException("/", 429, "", null, Map.of("Retry-After", "0"), "");
    start(
        exchange -> exchange.setException(busy),
        "outage.failures=none",
        "outage.max=500ms",
        "retry.attempts=1",
        "retry.delay=200ms",
        "retry.max-delay=1h");
    send(heads("a", 600));
    await().until(() -> ledger.reports().counts().parked() == 600);
    assertThat(calls).hasSizeGreaterThan(600);
  }

  @Test
  void failuresShareCommitsAndThenCostNothingUntilTheyAreDue() throws Exception {
    Outcomes outcomes = spy(ledger.outcomes());
    Timeline timeline = spy(ledger.timeline());
    Claims claims = spy(ledger.claims());
    ledger = spy(ledger);
    doReturn(outcomes).when(ledger).outcomes();
    doReturn(timeline).when(ledger).timeline();
    doReturn(claims).when(ledger).claims();
    AtomicInteger commits = new AtomicInteger();
    doAnswer(
            call -> {
              if (commits.incrementAndGet() <= 100) { // As if a commit took as long as ten calls.
                int then = Math.min(calls.size() + 10, 900);
                await().until(() -> calls.size() >= then);
              }
              return call.callRealMethod();
            })
        .when(outcomes)
        .setBack(any(), any());
    start(EngineSchedulingTest::failIfBad, "retry.delay=1h", "retry.max-delay=1h");
    send(heads("bad", 900));
    await()
        .until(
            () ->
                timeline.page(Timeline.Order.DUE, 0, Long.MAX_VALUE, 1000).entries().size() == 900);
    assertThat(commits).hasValueLessThan(200);
    await().until(() -> claimsOf("self").size() <= 252);

    clearInvocations(timeline, claims);
    engine.sweep();
    verify(timeline, timeout(60_000).atLeastOnce()).sawEmptyUpTo(anyLong());
    verify(claims, never()).claim(any(), argThat(batches -> batches.size() > 250), any(), any());
    assertThat(calls).hasSize(900);

    List<String> owned = claimsOf("self");
    String waiting =
        Stream.of(heads("bad", 900))
            .filter(msgId -> !owned.contains(msgId.replaceFirst("1$", "")))
            .findAny()
            .orElseThrow();
    ledger.commands().retryNow(waiting);
    engine.sweep();
    await().until(() -> row(waiting).attempts() == 2);
  }
}
