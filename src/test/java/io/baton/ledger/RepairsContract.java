package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.Repairs.Corrected;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How any database's ledger archives, corrects, discards and replays. */
abstract class RepairsContract extends TimelineContract {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final FailureHistory PARKED = new FailureHistory(5, 0, true, false);

  private String body(String msgId) {
    return new String(ledger.contents().of(msgId, true).orElseThrow().message().body(), UTF_8);
  }

  private List<String> timeline(String batch) {
    return ledger.contents().ofBatch(batch, 0, 100).stream()
        .map(row -> row.position() + ":" + row.ids().msgId() + ":" + row.state())
        .toList();
  }

  private Replay replay(String batch) {
    Replay replay = ledger.replay(Instant.EPOCH, null, batch);
    for (int steps = 0; replay.step(); steps++) {
      assertThat(steps).isLessThan(100);
    }
    return replay;
  }

  private List<StoredMessage> waiting(String batch) {
    return ledger.backlog().read(List.of(new Backlog.Cursor(batch, 1)), 10_000, 1000);
  }

  @Test
  void everyWayToFinishArchivesWhileThatIsOn() {
    store(IntStream.rangeClosed(1, 7).mapToObj(i -> arrival("m" + i, "a")).toArray(Arrival[]::new));
    Member self = join("self");
    handled(self, "m1");
    ledger.archive().turnOn();
    handled(self, "m2");
    handled(self, "m3", "m4");
    failed(self, stored("m5"), PARKED, "out of stock", HOUR, false);
    assertThat(ledger.reports().message("m5").orElseThrow().failedOn()).isEqualTo("self");
    ledger.outcomes().handled(self, List.of(stored("m5")), List.of(stored("m5")));
    ledger.commands().bury("m6", "Skipped");
    ledger.outcomes().dead(self, stored("m6"));

    assertThat(timeline("a"))
        .containsExactly(
            "2:m2:HANDLED",
            "3:m3:HANDLED",
            "4:m4:HANDLED",
            "5:m5:HANDLED",
            "6:m6:DEAD",
            "7:m7:WAITING");
    Reports.Row row = ledger.contents().ofBatch("a", 4, 1).get(0);
    assertThat(List.of(row.attempts(), row.nodeId(), row.lastError()))
        .containsExactly(6, "self", "out of stock");
    assertThat(List.of("m2", "m4", "m6", "m7")).allMatch(id -> body(id).equals(id));
    assertThat(ledger.contents().of("m3", false).orElseThrow().bytes()).isEqualTo(2);
    assertThat(ledger.contents().of("m1", true)).isEmpty();

    ledger.archive().purgeStep(HOUR);
    assertThat(timeline("a")).hasSize(6);
    ledger.archive().purgeStep(HOUR.negated());
    assertThat(timeline("a")).containsExactly("7:m7:WAITING");
  }

  @Test
  void aBatchIsCorrectedAndDiscardedOnlyWhileNoLiveMemberOwnsIt() {
    ledger.archive().turnOn();
    store(arrival("a1", "a"), arrival("a2", "a"), arrival("a3", "a"), arrival("b1", "b"));
    Member self = join("self");
    Repairs repairs = ledger.repairs();
    claim(self, "a", "b");
    failed(self, stored("a1"), PARKED, "bad", HOUR, false);
    failed(self, stored("b1"), PARKED, "bad", HOUR, false);
    assertThat(repairs.correct("a", "a1", new byte[0])).isEmpty();
    assertThat(repairs.discardStep("a", 2, self)).isEmpty();
    repairs.hold("a", HOUR);
    repairs.hold("b", HOUR);
    assertThat(ledger.roster().roll().held()).isEqualTo("a");
    repairs.endHold("a");
    assertThat(ledger.roster().roll().held()).isNull();

    ledger.claims().release(self, List.of("a"), false);
    assertThat(repairs.correct("a", "a1", "mended".getBytes(UTF_8))).contains(Corrected.DONE);
    assertThat(body("a1")).isEqualTo("mended");
    assertThat(waiting("a").get(0).bytes()).isEqualTo(waiting("a").get(0).payload().bytes());
    assertThat(head("a").dueInMillis()).isNotPositive();
    assertThat(head("b").dueInMillis()).isPositive();
    assertThat(ledger.commands().retryAll(done -> {})).isOne();
    assertThat(head("b").dueInMillis()).isNotPositive();

    assertThat(repairs.discardStep("a", 2, self)).contains(2);
    assertThat(repairs.discardStep("a", 2, self)).contains(0);
    assertThat(timeline("a")).containsExactly("1:a1:DISCARDED", "2:a2:DISCARDED", "3:a3:WAITING");
    assertThat(ledger.reports().message("a2").orElseThrow().state())
        .isEqualTo(MessageState.DISCARDED);
    assertThat(repairs.correct("a", "a2", new byte[0])).contains(Corrected.FINISHED);
    assertThat(ledger.reports().counts())
        .isEqualTo(new Reports.Counts(2, 0, 0, 1, IntakeCounts.NONE));
    assertThat(claim(self, "a").get(0).editedGroup()).isEqualTo(term.group());
    assertThat(head("a").msgId()).isEqualTo("a3");

    ledger.retention().purgeStep(HOUR.negated());
    assertThat(ledger.reports().message("a2")).isEmpty();
  }

  @Test
  void aReplayKeepsTheOrderAndTakesEachIdOnceWithItsLatestBody() {
    ledger.archive().turnOn();
    Member self = join("self");
    List<String> ids = IntStream.range(0, 1200).mapToObj(i -> "m" + i).toList();
    ledger
        .outcomes()
        .handled(
            self,
            store(ids.stream().map(id -> arrival(id, "a")).toArray(Arrival[]::new)),
            List.of());
    store(arrival("b1", "b"), arrival("b2", "b"), arrival("lone", null));
    handled(self, "b1", "lone");
    ledger.commands().bury("b2", "Skipped");
    ledger.outcomes().dead(self, stored("b2"));
    assertThat(ledger.replay(Instant.now().plus(HOUR), null, null))
        .satisfies(
            later -> {
              later.step();
              later.step();
              assertThat(later.replayed()).isZero();
            });

    Replay all = replay(null);
    assertThat(List.of(all.replayed(), all.passedOver())).containsExactly(1202L, 1L);
    assertThat(waiting("a")).map(StoredMessage::msgId).isEqualTo(ids);
    assertThat(waiting("a").get(0).position()).isEqualTo(1201);
    assertThat(waiting("a").get(0).payload().envelope().headers())
        .containsEntry("batonReplay", true);
    assertThat(waiting(new Ids("lone", null).batch())).hasSize(1);
    assertThat(ledger.reports().counts().waiting()).isEqualTo(1202);
    assertThat(replay(null).replayed()).as("while they wait").isZero();

    ledger.repairs().correct("b", "b1", "mended".getBytes(UTF_8));
    handled(self, "b1");
    assertThat(replay("b").replayed()).isOne();
    assertThat(body("b1")).isEqualTo("mended");
    assertThat(timeline("b"))
        .containsExactly("1:b1:HANDLED", "2:b2:DEAD", "3:b1:HANDLED", "4:b1:WAITING");
    assertThat(ledger.arrivals().known(List.of("b1")).get(0).digest())
        .isEqualTo(Payload.digest("b1".getBytes(UTF_8)));
  }

  @Test
  void anEarlierReplayOfAPartDoesNotDisorderTheNext() {
    ledger.archive().turnOn();
    Member self = join("self");
    store(arrival("a1", "a"), arrival("a2", "a"), arrival("a3", "a"), arrival("lone", null));
    StoredMessage first = stored("lone");
    handled(self, "a1", "lone");
    replay(null);
    assertThat(ledger.outcomes().handled(self, List.of(first), List.of()))
        .as("a repeated finish")
        .isZero();
    assertThat(head(first.batch()).position()).isEqualTo(2);
    handled(self, "a2", "a3", "a1");
    server.execute("DELETE FROM baton_archive WHERE batch = 'a' AND pos = 1");

    replay("a");
    assertThat(waiting("a")).map(StoredMessage::msgId).containsExactly("a1", "a2", "a3");
  }

  @Test
  void theStorerNeverTakesAReplaysGroupForItsOwn() {
    ledger.archive().turnOn();
    Member self = join("self");
    store(arrival("a1", "a"));
    handled(self, "a1");
    replay("a");
    Arrivals arrivals = ledger.arrivals();
    List<Arrival> group = List.of(arrival("a2", "a"));

    Arrivals.Result result =
        arrivals.store(term, group, Numbering.OFF, IntakeCounts.NONE).orElseThrow();
    assertThat(result.group()).isEqualTo(term.group() + 2);
    handled(self, "a1");
    replay("a");
    assertThat(arrivals.store(term, group, Numbering.OFF, IntakeCounts.NONE))
        .as("after a lost answer")
        .isEmpty();
    term = term.next();
    store(arrival("a3", "a"));
    assertThat(waiting("a")).map(StoredMessage::msgId).containsExactly("a2", "a1", "a3");

    arrivals.beginTerm();
    assertThatThrownBy(() -> store(arrival("a4", "a"))).isInstanceOf(Fenced.class);
  }

  @Test
  void deadMessagesAreFoundByIdAndActsByTime() {
    DeadCopies copies = ledger.deadCopies();
    for (String id : List.of("d1", "d2", "d3")) {
      BasicProperties named =
          new BasicProperties.Builder().headers(Map.of(Envelope.DEAD_ID, id)).build();
      copies.add(List.of(new Envelope(named, "É".getBytes(UTF_8))));
    }
    copies.correct("d2", "é".getBytes(UTF_8));
    assertThat(copies.noteIds(message -> new String(message.body(), UTF_8))).isTrue();
    assertThat(copies.noteIds(message -> "")).isFalse();
    assertThat(copies.withMsgId("É", 5)).containsExactly("d3", "d1");
    copies.redriven(List.of("d3"));
    assertThat(copies.withMsgId("É", 5)).containsExactly("d1");
    assertThat(copies.look("d3", true)).isEmpty();
    assertThat(copies.look("d2", true).orElseThrow().copy().message().body())
        .asString(UTF_8)
        .isEqualTo("é");

    Audit.Act act = new Audit.Act("night-shift", "skip", "batchNo=\"é\"", null, "self");
    String first = ledger.audit().begin(act);
    ledger.audit().end(first, "done");
    String second = ledger.audit().begin(act);
    List<Audit.Entry> all = ledger.audit().page("", 5);
    assertThat(all)
        .containsExactlyInAnyOrder(
            new Audit.Entry(first, act, "done"), new Audit.Entry(second, act, null));
    assertThat(all.get(0).at()).isAfterOrEqualTo(all.get(1).at());
    assertThat(ledger.audit().page(all.get(0).id(), 5)).containsExactly(all.get(1));
  }
}
