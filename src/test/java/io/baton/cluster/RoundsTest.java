package io.baton.cluster;

import static io.baton.rig.Eventually.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.api.BatonMessage;
import io.baton.api.HopelessException;
import io.baton.api.RetryLaterException;
import io.baton.call.Handler;
import io.baton.call.HandlerFactory;
import io.baton.lane.FakeTenure;
import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.Backlog;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.message.CallHeaders;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.rig.CoreFixture;
import java.io.IOException;
import java.net.ConnectException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Several messages in a call or in a transaction. */
class RoundsTest extends CoreFixture {
  private static final String[] SHARED = {"transactional=true", "per-transaction=200"};

  private final FakeTenure tenure =
      new FakeTenure(ledger.roster().join("self", "10.0.0.9", "self", 2).orElseThrow());
  private final JdbcTemplate jdbc = new JdbcTemplate(DATABASE.handlerPool());
  private final String table = "booking_" + UUID.randomUUID().toString().replace("-", "");
  private Engine engine;
  private Handler handler;

  /** One thread and one attempt, so that the calls have one order and a used attempt shows. */
  private void start(Processor processor, String... settings) throws Exception {
    jdbc.execute("CREATE TABLE " + table + " (place INT AUTO_INCREMENT, msg_id VARCHAR)");
    List<String> all =
        new ArrayList<>(List.of("concurrency=1", "retry.attempts=1", "retry.max-delay=1h"));
    all.addAll(List.of(settings));
    EngineFactory factory = engines(processor, all.toArray(String[]::new)).factory();
    handler = factory.handler;
    engine = closeAfterwards(factory.start(tenure));
    closeAfterwards(tenure::end);
  }

  private static String[] shared(String... more) {
    return Stream.concat(Stream.of(SHARED), Stream.of(more)).toArray(String[]::new);
  }

  /** All of them wait in their lanes before the first call. */
  private void send(String... msgIds) {
    Thread test = Thread.currentThread();
    tenure.wanted = (batch, avoid) -> Thread.currentThread() == test; // No sweep gets there first.
    tenure.setFresh(false);
    engine.claim(store(msgIds)).orElseThrow().offerOwned();
    tenure.wanted = (batch, avoid) -> true;
    tenure.setFresh(true);
  }

  private static String[] ids(String batch, int count) {
    return IntStream.rangeClosed(1, count).mapToObj(i -> batch + i).toArray(String[]::new);
  }

  private static List<String> listed(Exchange call) {
    return List.of(idsOf(call).split(" "));
  }

  private void book(Exchange call) {
    listed(call).forEach(id -> jdbc.update("INSERT INTO " + table + " (msg_id) VALUES (?)", id));
  }

  private List<String> booked() {
    return jdbc.queryForList("SELECT msg_id FROM " + table + " ORDER BY place", String.class);
  }

  private static void failOn(String msgId, Exchange call) throws IOException {
    if (listed(call).contains(msgId)) {
      throw new IOException("out of stock");
    }
  }

  private long parked() {
    return ledger.reports().counts().parked();
  }

  @Test
  void aCallTakesWhatWaitsOfSeveralBatchesUpToItsLimit() throws Exception {
    List<BatonMessage> got = new CopyOnWriteArrayList<>();
    start(
        call -> got.addAll(CallHeaders.itemsOf(call.getMessage().getBody()).orElseThrow()),
        "per-call=4");
    send("a1", "b1", "a2", "b2", "b3");
    awaitHandled("b3");
    send("c1");
    awaitHandled("c1");
    assertThat(calls).containsExactly("a1 a2 b1 b2", "b3", "c1");
    assertThat(got).map(BatonMessage::position).containsExactly(1L, 2L, 1L, 2L, 3L, 1L);
    assertThat(got.get(1).body()).asString().isEqualTo("a2");
    assertThat(got.get(1).headers()).containsEntry("batchNo", "a").containsKey("batonNode");
  }

  @ParameterizedTest
  @CsvSource({
    "per-call=500, transactional=false",
    "per-call=500, transactional=true",
    "per-transaction=500, transactional=true"
  })
  void oneBadMessageAmong500CostsOnlyItself(String size, String transactional) throws Exception {
    start(
        call -> {
          failOn("c77", call);
          book(call);
        },
        size,
        transactional,
        "on-exhausted=dead-letter");
    List<String> batches = List.of("a", "b", "c", "d", "e");
    send(batches.stream().flatMap(batch -> Stream.of(ids(batch, 100))).toArray(String[]::new));
    batches.forEach(batch -> awaitHandled(batch + 100));
    for (String batch : batches) {
      assertThat(booked())
          .filteredOn(id -> id.startsWith(batch))
          .isEqualTo(Stream.of(ids(batch, 100)).filter(id -> !id.equals("c77")).toList());
    }
    assertThat(ledger.reports().counts().dead()).isOne();
    assertThat(row("c77").attempts()).isOne();
    assertThat(calls).filteredOn(call -> call.contains("c77")).hasSizeBetween(1, 10);
    assertThat(ledger.reports().counts().handled()).isEqualTo(499);
  }

  @Test
  void aFailedCallIsHalvedWhateverItsErrorAndCallsGrowAgainAfterIt() throws Exception {
    start(
        call -> {
          if (listed(call).contains("a3")) {
            throw new HopelessException("No such customer");
          }
        },
        "per-call=8",
        "on-exhausted=dead-letter");
    send(ids("a", 12));
    awaitHandled("a12");
    assertThat(calls)
        .containsExactly(
            "a1 a2 a3 a4 a5 a6 a7 a8",
            "a1 a2 a3 a4",
            "a1 a2",
            "a3 a4",
            "a3",
            "a4",
            "a5 a6 a7 a8 a9 a10 a11 a12");
  }

  @Test
  void callsShareATransactionAndAreRolledBackTogether() throws Exception {
    start(
        call -> {
          book(call);
          failOn("a3", call);
        },
        shared());
    send("a1", "a2", "a3", "a4", "b1");
    await().until(() -> parked() == 1);
    awaitHandled("b1");
    assertThat(booked()).containsExactlyInAnyOrder("a1", "a2", "b1");
    assertThat(calls).doesNotContain("a4").filteredOn("b1"::equals).hasSize(1);
    assertThat(calls).filteredOn("a3"::equals).hasSizeBetween(1, 2);
    assertThat(row("a3").attempts()).isOne();
  }

  @Test
  void aTransactionMayHoldSeveralLists() throws Exception {
    start(this::book, shared("per-call=2"));
    send("a1", "a2", "a3", "b1", "b2");
    awaitHandled("b2");
    awaitHandled("a3");
    assertThat(calls).allMatch(call -> call.split(" ").length <= 2).contains("a1 a2");
    assertThat(booked()).containsExactlyInAnyOrder("a1", "a2", "a3", "b1", "b2");
  }

  @Test
  void aRollbackThatAHandlerHidesLosesNoEarlierMessagesWrites() throws Exception {
    AtomicBoolean once = new AtomicBoolean(true);
    start(
        call -> {
          if (idsOf(call).equals("a2") && once.getAndSet(false)) {
            jdbc.execute("ROLLBACK"); // What H2 and MySQL do to a deadlock's victim.
          }
          book(call);
        },
        shared());
    send("a1", "a2", "a3");
    awaitHandled("a3");
    assertThat(booked()).containsExactly("a1", "a2", "a3");
  }

  @Test
  void aDeadlockUsesNoAttemptEvenOfAMessageThatIsAlone() throws Exception {
    start(
        call -> {
          if (calls.size() <= 2) {
            throw new SQLException("deadlock detected", "40P01");
          }
        },
        shared("retry.delay=1ms"));
    send("a1");
    awaitHandled("a1");
    assertThat(calls).hasSize(3);
    assertThat(row("a1").attempts()).isOne();
  }

  @Test
  void batchesThatWaitBehindASlowCallGoToAnotherThread() throws Exception {
    CountDownLatch slow = new CountDownLatch(1);
    CountDownLatch other = new CountDownLatch(1);
    roundTime = HandlerFactory.ROUND_TIME;
    start(
        call -> {
          switch (idsOf(call)) {
            case "x1" -> other.await();
            case "a1" -> slow.await();
            default -> {}
          }
        },
        shared("concurrency=2"));
    send("x1");
    await().until(() -> calls.contains("x1"));
    send("a1", "b1"); // The one free thread takes both.
    await().until(() -> calls.contains("a1"));
    other.countDown();
    awaitHandled("b1");
    slow.countDown();
    awaitHandled("a1");
    assertThat(calls).containsExactly("x1", "a1", "b1");
  }

  @Test
  void aSlowCallInATransactionIsCutShortAndGetsItsWholeTimeoutAlone() throws Exception {
    List<Long> secondsLeft = new CopyOnWriteArrayList<>();
    start(
        call -> {
          book(call);
          if (idsOf(call).equals("b1")) {
            long left = call.getProperty("batonDeadline", Long.class) - System.nanoTime();
            secondsLeft.add(Duration.ofNanos(left).toSeconds());
            if (secondsLeft.get(secondsLeft.size() - 1) == 0) {
              new CountDownLatch(1).await();
            }
          }
        },
        shared("timeout=2s"));
    send("x1"); // The first call is slow, and its transaction would take no second one.
    awaitHandled("x1");
    send("a1", "b1");
    awaitHandled("a1");
    awaitHandled("b1");
    assertThat(secondsLeft).endsWith(1L);
    assertThat(booked()).containsExactly("x1", "a1", "b1");
    assertThat(row("b1").attempts()).isOne();
  }

  @Test
  void afterATimeoutTheMessagesGoOneByOneAndLaterCallsAreSmaller() throws Exception {
    start(
        call -> new CountDownLatch(listed(call).size() > 2 ? 1 : 0).await(),
        "per-call=4",
        "timeout=1s");
    send(ids("a", 8));
    awaitHandled("a8");
    assertThat(calls).containsExactly("a1 a2 a3 a4", "a1", "a2", "a3", "a4", "a5 a6", "a7 a8");
  }

  @Test
  void aCallThatHangsFreesItsOtherBatches() throws Exception {
    Semaphore stuck = new Semaphore(0);
    start(
        call -> stuck.acquireUninterruptibly(listed(call).size() > 1 ? 1 : 0),
        "per-call=4",
        "concurrency=2",
        "timeout=1s");
    closeAfterwards(stuck::release);
    send("a1", "b1");
    awaitHandled("a1");
    awaitHandled("b1");
    assertThat(calls).containsExactlyInAnyOrder("a1 b1", "a1", "b1");
  }

  @Test
  void aWaitThatTheHandlerAsksForHoldsForEveryBatchOfTheCall() throws Exception {
    start(
        call -> {
          if (calls.size() == 1) {
            throw new RetryLaterException(Duration.ofMinutes(30));
          }
        },
        "per-call=4");
    send("a1", "b1");
    await()
        .until(
            () ->
                ledger.backlog().heads(List.of("a", "b")).stream()
                    .allMatch(head -> head.dueInMillis() > SECONDS.toMillis(1700)));
    send("c1");
    awaitHandled("c1");
    assertThat(calls).containsExactly("a1 b1", "c1");
    assertThat(row("b1").lastError()).contains("asked for a wait");
  }

  @Test
  void onlyCallsOfOneMessageMakeAnOutageAndItEndsAsEver() throws Exception {
    AtomicBoolean away = new AtomicBoolean(true);
    start(
        call -> {
          if (away.get()) {
            throw new ConnectException("refused");
          }
        },
        "per-call=100",
        "outage.batches=3",
        "retry.attempts=99",
        "retry.delay=1ms");
    List<String> heads = IntStream.range(0, 100).mapToObj(i -> "b" + i + "x1").toList();
    send(heads.toArray(String[]::new));
    await().until(handler.health()::isDown);
    assertThat(calls).filteredOn(call -> !call.contains(" ")).hasSizeGreaterThanOrEqualTo(3);
    assertThat(calls).hasSizeLessThan(50);
    away.set(false);
    heads.forEach(this::awaitHandled);
  }

  @Test
  void aPauseEndsATransactionAfterItsRunningCall() throws Exception {
    start(
        call -> {
          book(call);
          tenure.wanted = (batch, avoid) -> false;
          engine.rebalance();
        },
        shared());
    send("a1", "a2", "b1");
    awaitHandled("a1");
    await().until(() -> claimsOf("self").isEmpty());
    assertThat(calls).containsExactly("a1");
  }

  @Test
  void aSkipTakesTheHeadAloneAndTheRestGoesOnTogether() throws Exception {
    start(call -> failOn("a2", call), "per-call=8");
    send(ids("a", 2));
    await().until(() -> parked() == 1);
    send("a3", "a4");
    calls.clear();
    ledger.commands().bury("a2", "Skipped");
    engine.sweep();
    awaitHandled("a4");
    assertThat(calls).containsExactly("a3 a4");
  }

  @Test
  void aCallHasAtMostFourMebibytesOrElseOneMessage() throws Exception {
    List<Integer> kibibytes = List.of(1500, 1500, 1500, 5000, 1, 1);
    List<Arrival> group = new ArrayList<>();
    for (int size : kibibytes) {
      Payload payload = Payload.of(new Envelope(new BasicProperties(), new byte[size << 10]));
      group.add(new Arrival(new Ids("a" + (group.size() + 1), "a"), payload, false, null));
    }
    ledger.arrivals().store(ledger.arrivals().beginTerm(), group, Numbering.OFF, IntakeCounts.NONE);
    List<Integer> got = new CopyOnWriteArrayList<>();
    start(
        call ->
            CallHeaders.itemsOf(call.getMessage().getBody())
                .orElseThrow()
                .forEach(item -> got.add(item.body().length >> 10)),
        "per-call=100");
    awaitHandled("a6");
    assertThat(calls).containsExactly("a1 a2", "a3", "a4", "a5 a6");
    assertThat(got).isEqualTo(kibibytes);
  }

  @Test
  void aCallEndsBeforeAMessageThatIsNotDue() throws Exception {
    List<Arrival> group = new ArrayList<>();
    for (String id : List.of("a1", "a2", "a3")) {
      Map<String, Object> due = Map.of("batonNotBefore", "2099-01-01T00:00:00Z");
      Envelope message =
          envelope(id).withHeaders(all -> all.putAll(id.equals("a2") ? due : Map.of()));
      group.add(new Arrival(new Ids(id, "a"), Payload.of(message), false, null));
    }
    ledger.arrivals().store(ledger.arrivals().beginTerm(), group, Numbering.OFF, IntakeCounts.NONE);
    start(call -> {}, "per-call=100", "not-before=header:due");
    await()
        .until(
            () ->
                ledger.backlog().heads(List.of("a")).stream()
                    .anyMatch(head -> head.dueInMillis() > 1_000_000));
    assertThat(calls).containsExactly("a1");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void whatMayHaveRunAtACrashGoesInSmallerCalls(int crashes) throws Exception {
    store(ids("a", 8));
    Member crashed = join("crashed");
    ledger
        .outcomes()
        .crashesIfNoReturn(
            crashed,
            ledger.backlog().read(List.of(new Backlog.Cursor("a", 1)), 1, 0).get(0),
            crashes);
    start(call -> {}, "per-call=4");
    awaitHandled("a8");
    assertThat(String.join(",", calls))
        .isEqualTo(crashes == 1 ? "a1 a2,a3 a4,a5 a6 a7 a8" : "a1,a2,a3,a4,a5 a6 a7 a8");
  }
}
