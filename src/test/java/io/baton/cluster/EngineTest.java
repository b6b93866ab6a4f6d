package io.baton.cluster;

import static io.baton.rig.Eventually.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.contains;
import static org.mockito.Mockito.doThrow;

import io.baton.call.HandlerPool;
import io.baton.lane.Announcement;
import io.baton.lane.FakeTenure;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.MessageState;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.rig.CoreFixture;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handler calls and their outcomes, from the ledger through the built-in routes and back. */
class EngineTest extends CoreFixture {
  private static final String PARK_FOR_GOOD = "retry.max-delay=1h";

  private final List<Integer> attempts = new CopyOnWriteArrayList<>();
  private FakeTenure tenure = new FakeTenure(join("self"));
  private Engine engine;
  private HandlerPool pool;

  private void start(Processor handler, String... settings) throws Exception {
    Processor counting =
        exchange -> {
          attempts.add(exchange.getMessage().getHeader("batonAttempt", Integer.class));
          handler.process(exchange);
        };
    EngineFactory factory = engines(counting, settings).factory();
    pool = factory.pool();
    engine = closeAfterwards(factory.start(tenure));
    closeAfterwards(tenure::end);
  }

  private void send(String... msgIds) {
    engine.claim(store(msgIds)).ifPresent(Engine.Share::offerOwned);
  }

  private static void failIf(boolean fails) throws IOException {
    if (fails) {
      throw new IOException("out of stock");
    }
  }

  private static boolean is(String msgId, Exchange exchange) {
    return Ids.of(exchange.getMessage()).msgId().equals(msgId);
  }

  private BatchHead head(String batch) {
    return ledger.backlog().heads(List.of(batch)).get(0);
  }

  @Test
  void callsEachMessageOnceInOrderAndOnlyAfterTheLastIsRecorded() throws Exception {
    List<String> early = new CopyOnWriteArrayList<>();
    store("a0", "b0", "c0");
    start(
        exchange -> {
          Ids ids = Ids.of(exchange.getMessage());
          if (!head(ids.batch()).msgId().equals(ids.msgId())) {
            early.add(ids.msgId());
          }
        });
    IntStream.range(1, 10).forEach(i -> send("a" + i, "b" + i, "c" + i));
    for (String batch : List.of("a", "b", "c")) {
      awaitHandled(batch + 9);
      assertThat(calls)
          .filteredOn(id -> id.startsWith(batch))
          .isEqualTo(IntStream.range(0, 10).mapToObj(i -> batch + i).toList());
    }
    assertThat(early).isEmpty();
  }

  @Test
  void aLateAnnouncementBringsNoCorrectedOrDiscardedMessage() throws Exception {
    List<String> bodies = new CopyOnWriteArrayList<>();
    tenure.wanted = (batch, avoid) -> false;
    start(exchange -> bodies.add(exchange.getMessage().getBody(String.class)));
    Announcement late = store("a1", "a2", "a3");
    ledger.repairs().discardStep("a", 1, tenure.member());
    ledger.repairs().correct("a", "a3", "mended".getBytes(UTF_8));
    tenure.wanted = (batch, avoid) -> true;
    engine.claim(late).orElseThrow().offerOwned();
    awaitHandled("a3");
    assertThat(bodies).containsExactly("a2", "mended");
  }

  @Test
  void aFailureUsesAnAttemptAndHoldsItsBatchBack() throws Exception {
    start(exchange -> failIf(calls.size() < 3), "retry.delay=1ms");
    send("a1", "a2");
    awaitHandled("a2");
    assertThat(calls).containsExactly("a1", "a1", "a1", "a2");
    assertThat(attempts).containsExactly(1, 2, 3, 1);
    assertThat(row("a1").lastError()).contains("out of stock");
  }

  @Test
  void aFailureDuringAnOutageUsesNoAttempt() throws Exception {
    start(
        exchange -> {
          tenure.outage();
          failIf(calls.size() == 1);
        });
    send("a1");
    awaitHandled("a1");
    assertThat(attempts).containsExactly(1, 1);
    assertThat(row("a1").lastError()).isNull();
  }

  @Test
  void anExhaustedMessageParksOnlyItsBatchUntilAnOperatorRetriesIt() throws Exception {
    start(
        exchange -> failIf(calls.size() <= 2),
        "retry.attempts=2",
        "retry.delay=1ms",
        PARK_FOR_GOOD);
    send("a1", "a2");
    await().until(() -> row("a1").parked());
    send("b1");
    awaitHandled("b1");
    assertThat(calls).containsExactly("a1", "a1", "b1");
    ledger.commands().retryNow("a1");
    engine.sweep();
    awaitHandled("a2");
    assertThat(calls).containsExactly("a1", "a1", "b1", "a1", "a2");
    assertThat(ledger.reports().counts().parked()).isZero();
  }

  @Test
  void anExhaustedMessageIsLeftToAPeerIfThereIsOne() throws Exception {
    tenure.peer = true;
    tenure.wanted = (batch, avoid) -> avoid != tenure.member().id();
    start(exchange -> failIf(true), "retry.attempts=1");
    send("a1");
    await().until(() -> row("a1").attempts() == 1 && claimsOf("self").isEmpty());
    assertThat(head("a").avoid()).isEqualTo(tenure.member().id());
    assertThat(row("a1").parked()).isFalse();
  }

  @Test
  void aMessageIsDeadOnlyOnceTheDeadQueueHasItAndThenItsBatchGoesOn() throws Exception {
    List<String> buried = new CopyOnWriteArrayList<>();
    doThrow(new IOException("The broker is away"))
        .doAnswer(
            call ->
                buried.add(
                    new String(call.<Envelope>getArgument(0).body(), UTF_8)
                        + " "
                        + row("a1").state()))
        .when(dead)
        .put(any(), contains("out of stock"));
    start(exchange -> failIf(is("a1", exchange)), "retry.attempts=1", "on-exhausted=dead-letter");
    send("a1", "a2");
    awaitHandled("a2");
    assertThat(buried).containsExactly("a1 WAITING");
    assertThat(row("a1").state()).isEqualTo(MessageState.DEAD);
    assertThat(calls).containsExactly("a1", "a2");
  }

  @Test
  void aCallPastItsTimeoutIsInterruptedAndHasFailedWhateverItReturns() throws Exception {
    start(
        exchange -> {
          try {
            new Semaphore(0).acquire();
          } catch (InterruptedException e) {
            exchange.getMessage().setBody("All is well");
          }
        },
        "timeout=100ms",
        "retry.attempts=1",
        PARK_FOR_GOOD);
    send("a1");
    await().until(() -> row("a1").parked());
    assertThat(row("a1").lastError()).contains("took longer than baton.topics.orders.timeout");
  }

  @Test
  void aCallThatIgnoresItsInterruptHasFailedWhileItStillHangs() throws Exception {
    Semaphore exit = new Semaphore(0);
    start(
        exchange -> exit.acquireUninterruptibly(),
        "timeout=100ms",
        "retry.attempts=1",
        PARK_FOR_GOOD);
    closeAfterwards(exit::release);
    send("a1");
    await().until(() -> row("a1").parked());
    assertThat(row("a1").lastError()).contains("took longer");
    assertThat(pool.isBusy()).isFalse();
  }

  @Test
  void aMessageThatKeepsCrashingNodesIsParkedWithoutACall() throws Exception {
    Announcement.Slice slice = store("a1").slices().get(0);
    ledger.outcomes().crashesIfNoReturn(tenure.member(), slice.messages().get(0), 4);
    start(exchange -> {});
    await().until(() -> row("a1").parked());
    assertThat(row("a1").lastError()).contains("Nodes keep dying");
    assertThat(calls).isEmpty();
  }

  @Test
  void noCallStartsWhileTheTenureIsStale() throws Exception {
    start(exchange -> tenure.setFresh(!is("a1", exchange)));
    send("a1", "a2");
    await().until(tenure::isAwaited);
    assertThat(calls).containsExactly("a1");
    tenure.setFresh(true);
    awaitHandled("a2");
    assertThat(attempts).containsExactly(1, 1);
  }

  @Test
  void aTenureThatGoesStaleInTheDeliveryRouteStopsTheCallAndUsesNoAttempt() throws Exception {
    AtomicBoolean stale = new AtomicBoolean(true);
    tenure =
        new FakeTenure(tenure.member()) {
          /** Only the route's last step asks before a call. It finds the tenure stale once. */
          @Override
          public boolean isFresh() {
            return !stale.getAndSet(false);
          }
        };
    start(exchange -> failIf(stale.get()));
    send("a1");
    awaitHandled("a1");
    assertThat(attempts).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFencedOutcomeEndsTheTenureAndChangesNothing(boolean fails) throws Exception {
    store("a1", "a2");
    start(
        exchange -> {
          ledger.roster().leave(tenure.member());
          failIf(fails);
        });
    await().until(tenure::hasEnded);
    assertThat(row("a1").state()).isEqualTo(MessageState.WAITING);
    assertThat(row("a1").attempts()).isZero();
    assertThat(calls).containsExactly("a1");
  }

  @Test
  void aBatchIsHandedOverOnlyWhenItsRunningCallHasEnded() throws Exception {
    Semaphore exit = new Semaphore(0);
    start(exchange -> exit.acquire());
    send("a1", "a2");
    await().until(exit::hasQueuedThreads);
    tenure.wanted = (batch, avoid) -> false;
    engine.rebalance();
    assertThat(engine.batches()).isOne();
    exit.release();
    await().until(() -> claimsOf("self").isEmpty());
    assertThat(head("a").msgId()).isEqualTo("a2");
    assertThat(calls).containsExactly("a1");
  }
}
