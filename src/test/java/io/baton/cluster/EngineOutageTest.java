package io.baton.cluster;

import static io.baton.rig.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.spy;

import io.baton.call.HandlerHealth;
import io.baton.lane.FakeTenure;
import io.baton.ledger.Outcomes;
import io.baton.ledger.model.MessageState;
import io.baton.rig.CoreFixture;
import io.baton.support.MemoryBudget;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

/** Outages, Retry-After, hopeless failures and the rate, from the ledger through the routes. */
class EngineOutageTest extends CoreFixture {
  private final FakeTenure tenure = new FakeTenure(join("self"));
  private final List<Integer> attempts = new CopyOnWriteArrayList<>();
  private final List<Long> times = new CopyOnWriteArrayList<>();
  private volatile Function<String, Exception> failure = msgId -> new ConnectException("refused");
  private Engine engine;
  private HandlerHealth health;

  private void start(String... settings) throws Exception {
    EngineFactory factory =
        engines(
                exchange -> {
                  times.add(System.nanoTime());
                  attempts.add(exchange.getMessage().getHeader("batonAttempt", Integer.class));
                  exchange.setException(failure.apply(idsOf(exchange)));
                },
                settings)
            .factory();
    health = factory.health();
    engine = closeAfterwards(factory.start(tenure));
    closeAfterwards(tenure::end);
  }

  private void send(String... msgIds) {
    engine.claim(store(msgIds)).ifPresent(Engine.Share::offerOwned);
  }

  private static Exception busy(String retryAfter) {
    return new HttpOperationFailedException(
        "/", 429, "", null, Map.of("Retry-After", retryAfter), "");
  }

  @Test
  void anOutageBuriesNothingEvenWithOneAttempt() throws Exception {
    start("retry.attempts=1", "on-exhausted=dead-letter", "concurrency=4", "outage.batches=3");
    String[] all = heads("a", 100);
    send(all);
    await().until(health::isDown);
    await().until(() -> calls.size() >= 8);
    assertThat(calls).as("four at once, and then probes").hasSizeLessThan(20);

    failure = msgId -> null;
    Stream.of(all).forEach(this::awaitHandled);
    assertThat(attempts).containsOnly(1);
  }

  @Test
  void aGoodMessageEndsAnOutageThatBadOnesHaveMade() throws Exception {
    failure = msgId -> msgId.startsWith("bad") ? new ConnectException() : null;
    start("retry.attempts=2", "retry.delay=50ms", "retry.max-delay=1h");
    send(heads("bad", 30));
    await().until(health::isDown);
    AtomicInteger good = new AtomicInteger();
    await()
        .until(
            () -> {
              String msgId = "good" + good.incrementAndGet();
              send(msgId);
              awaitHandled(msgId);
              return ledger.reports().counts().parked() == 30;
            });
  }

  @Test
  void aGoodMessageGetsALaneThoughBadOnesHoldThemAll() throws Exception {
    memory = MemoryBudget.of(1 << 20, 1);
    failure = msgId -> msgId.startsWith("bad") ? new ConnectException() : null;
    start("retry.max-delay=1h", "concurrency=4");
    send(heads("bad", 1500));
    await().until(() -> health.isDown() && engine.batches() > 750);
    send("badAgain1"); // It uses up the next place for a newcomer.
    send("good1");
    await().until(() -> !health.isDown() || row("good1").state() == MessageState.HANDLED);
    assertThat(calls).contains("good1");
  }

  @Test
  void failuresUseAttemptsAgainOnceTheOutageHasRunOut() throws Exception {
    start(
        "retry.attempts=2",
        "retry.delay=1ms",
        "retry.max-delay=1h",
        "outage.batches=2",
        "outage.max=300ms");
    send(heads("a", 20));
    await().until(() -> ledger.reports().counts().parked() == 20);
    assertThat(health.isDown()).isTrue();
  }

  @Test
  void anOperatorCanSkipAMessageThatAnOutageHolds() throws Exception {
    start("outage.batches=1", "concurrency=1");
    send(heads("a", 50));
    await().until(health::isDown);
    ledger.commands().bury("a25-1", "Skipped");
    engine.sweep();
    await().until(() -> row("a25-1").state() == MessageState.DEAD);
    assertThat(health.isDown()).isTrue();
  }

  @Test
  void retryAfterIsObeyedThroughSweepsAndUsesNoAttempt() throws Exception {
    failure = msgId -> calls.size() == 1 ? busy("1") : null;
    start("retry.attempts=1", "retry.delay=1ms", "on-exhausted=dead-letter");
    send("a1");
    assertSecondCallWaits();
    assertThat(attempts).containsExactly(1, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"per-call=1", "per-call=2"})
  void retryAfterIsObeyedThoughTheCallMetAnOutageOfBatonsOwn(String size) throws Exception {
    store("a1", "a2");
    failure =
        msgId -> {
          tenure.outage();
          return calls.size() == 1 ? busy("1") : null;
        };
    start(size, "retry.attempts=1", "retry.delay=1ms", "on-exhausted=dead-letter");
    assertSecondCallWaits();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retryAfterIsObeyedThoughTheLedgerMissesItAtFirst(boolean wouldCount) throws Exception {
    Outcomes outcomes = spy(ledger.outcomes());
    ledger = spy(ledger);
    doReturn(outcomes).when(ledger).outcomes();
    doThrow(new CannotGetJdbcConnectionException("away"))
        .doCallRealMethod()
        .when(outcomes)
        .setBack(any(), any());
    failure = msgId -> calls.size() == 1 ? busy("1") : null;
    start("retry.delay=1ms", "outage.max=" + (wouldCount ? "0s" : "1h"));
    send("a1");
    assertSecondCallWaits();
    assertThat(attempts).containsExactly(1, 1);
  }

  private void assertSecondCallWaits() {
    await()
        .until(
            () -> {
              engine.sweep();
              return row("a1").state() == MessageState.HANDLED;
            });
    assertThat(attempts).hasSizeGreaterThan(1).containsOnly(1);
    assertThat(Duration.ofNanos(times.get(1) - times.get(0))).isGreaterThan(Duration.ofMillis(990));
  }

  @Test
  void retryAfterExcusesAMessageOnlyForTheLongestOutage() throws Exception {
    failure = msgId -> busy("0");
    start("retry.attempts=1", "retry.delay=1ms", "retry.max-delay=1h", "outage.max=200ms");
    send("a1");
    await().until(() -> row("a1").parked());
    assertThat(attempts).hasSizeGreaterThan(1).containsOnly(1);
  }

  @Test
  void aHopelessExceptionExhaustsItsMessageAtOnce() throws Exception {
    failure = msgId -> msgId.equals("a1") ? new IOException(new NumberFormatException()) : null;
    start("hopeless=java.lang.IllegalArgumentException", "on-exhausted=dead-letter");
    send("a1", "a2");
    awaitHandled("a2");
    assertThat(calls).containsExactly("a1", "a2");
    assertThat(row("a1").state()).isEqualTo(MessageState.DEAD);
  }

  @Test
  void callsDoNotOutrunTheRate() throws Exception {
    failure = msgId -> null;
    long began = System.nanoTime();
    start("rate=100/s");
    String[] all = heads("a", 80);
    send(all);
    Stream.of(all).forEach(this::awaitHandled);
    assertThat(Duration.ofNanos(Collections.max(times) - began))
        .isGreaterThan(Duration.ofMillis(720));
  }

  @Test
  void aCallThatWaitsForTheRateGivesWayToAHandOver() throws Exception {
    failure = msgId -> null;
    start("rate=1/h");
    send(heads("a", 5));
    await().until(() -> ledger.reports().counts().handled() == 1);
    tenure.wanted = (batch, avoid) -> false;
    engine.rebalance();
    await().until(() -> claimsOf("self").isEmpty());
    assertThat(calls).hasSize(1);
  }
}
