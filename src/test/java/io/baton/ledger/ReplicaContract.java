package io.baton.ledger;

import static io.baton.ledger.LedgerContract.arrival;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.Replica.Pin;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.Reports.Counts;
import io.baton.ledger.dialect.Dialect;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.message.Ids;
import io.baton.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DuplicateKeyException;

/** What every database must do to be a node's own ledger under pinned and lowest-ip. */
abstract class ReplicaContract {
  private final LedgerContract fixture;
  private Ledger ledger;
  private Replica replica;

  ReplicaContract(LedgerContract fixture) {
    this.fixture = fixture;
  }

  @BeforeEach
  void takeTheLedger() {
    ledger = fixture.ledger;
    replica = ledger.replica();
  }

  @Test
  void forgettingDropsWhatWaitsAndGivesItsPositionsOutAgain() {
    Member member = fixture.join("me");
    fixture.store(arrival("1", "a"), arrival("2", "a"), arrival("3", "a"), arrival("4", null));
    fixture.claim(member, "a");
    fixture.handled(member, "1");
    fixture.failed(
        member,
        fixture.stored("2"),
        new FailureHistory(5, 0, true, false),
        "no",
        Duration.ZERO,
        false);

    replica.forgetUnfinished();
    replica.forgetUnfinished();

    assertThat(ledger.arrivals().known(List.of("1", "2", "3", "4")))
        .extracting(Arrivals.Known::msgId)
        .containsExactly("1");
    assertThat(fixture.server.number("SELECT count(*) FROM baton_claim")).isZero();
    assertCounts(0, 1, 0);
    assertThat(nextPosition("2", "a")).isEqualTo(2);
    assertCounts(1, 1, 0);
  }

  @Test
  void forgettingReachesPastAPageOfBatchesAndNoOtherTopic() {
    Ledger other = fixture.node().open("invoices", "claim", null);
    other
        .arrivals()
        .store(
            other.arrivals().beginTerm(),
            List.of(arrival("1", "a")),
            Numbering.OFF,
            IntakeCounts.NONE);
    fixture.store(
        IntStream.range(0, 1100).mapToObj(i -> arrival("m" + i, "b" + i)).toArray(Arrival[]::new));

    replica.forgetUnfinished();

    assertCounts(0, 0, 0);
    assertThat(fixture.server.number("SELECT sum(tail) FROM baton_batch")).isOne();
    assertThat(other.backlog().batches("", 10)).containsExactly("a");
  }

  @Test
  void aStandbyKeepsEachReceiptOnce() {
    List<Receipt> receipts =
        List.of(
            handled("1", "a", 1),
            dead("2", "a", 2),
            handled("x", "A", 7),
            handled("X", new Ids("X", null).batch(), 1));

    keep(false, receipts);
    keep(false, receipts);

    assertCounts(0, 3, 1);
    assertThat(ledger.arrivals().known(List.of("2")))
        .containsExactly(new Arrivals.Known("2", "a", -7, MessageState.DEAD, false));
    Reports.Row row = ledger.reports().message("x").orElseThrow();
    assertThat(List.of(row.nodeId(), row.nodeIp())).containsExactly("leader", "10.0.0.9");
    assertThat(nextPosition("3", "a")).isEqualTo(3);
    assertThat(nextPosition("y", "A")).isEqualTo(8);
  }

  @Test
  void aReceiptFinishesWhatAFormerLeaderStillHolds() {
    fixture.store(arrival("1", "a"), arrival("2", "a"));

    keep(false, List.of(handled("1", "a", 1)));
    assertCounts(1, 1, 0);
    replica.forgetUnfinished();

    assertCounts(0, 1, 0);
    assertThat(nextPosition("2", "a")).isEqualTo(2);
  }

  @Test
  void aLateReceiptLeavesALeadersMessagesAndPositionsAlone() {
    fixture.store(arrival("1", "a"));

    assertThat(keep(true, List.of(handled("1", "a", 41), handled("0", "a", 40)))).isFalse();
    assertCounts(1, 0, 0);
    assertThat(keep(true, List.of(handled("0", "a", 40)))).isTrue();

    assertCounts(1, 1, 0);
    assertThat(fixture.head("a").msgId()).isEqualTo("1");
    assertThat(nextPosition("2", "a")).isEqualTo(2);
  }

  @Test
  void aLeaderThatBeginsABatchAgainLowersNoPositionHere() {
    keep(false, List.of(handled("old", "a", 100)));
    keep(false, List.of(handled("new", "a", 1)));

    assertThat(nextPosition("next", "a")).isEqualTo(101);
  }

  @Test
  void aRedriveIsRefusedIfAReceiptHasMadeItsIdHandledMeanwhile() {
    keep(false, List.of(dead("1", "a", 1)));
    Arrival first = arrival("1", "a");
    Arrival redrive = new Arrival(first.ids(), first.payload(), true, null);
    keep(true, List.of(handled("1", "a", 2)));

    assertThatThrownBy(() -> fixture.store(redrive)).isInstanceOf(DuplicateKeyException.class);
    assertThat(ledger.reports().message("1").orElseThrow().state()).isEqualTo(MessageState.HANDLED);
  }

  @Test
  void aDeadMessageCanBecomeHandledButNotTheReverse() {
    keep(false, List.of(dead("1", "a", 1)));
    keep(false, List.of(handled("1", "a", 2)));
    keep(false, List.of(dead("1", "a", 1)));

    assertThat(ledger.reports().message("1").orElseThrow().state()).isEqualTo(MessageState.HANDLED);
    fixture.store(arrival("2", "a"));
    assertCounts(1, 1, 1);
  }

  @Test
  void latestGivesThisNodesOwnAmongTheLastFinishes() {
    Member member = fixture.join("me");
    Arrival last = arrival("2", "a");
    fixture.store(arrival("1", "a"), last, arrival("3", "a"));
    fixture.handled(member, "1");
    keep(true, List.of(handled("theirs", "b", 1)));
    long then = fixture.server.number("SELECT max(finished_at) FROM baton_finish");
    String now = "SELECT " + Dialect.of(fixture.server.url()).now();
    Rig.await("a later millisecond").until(() -> fixture.server.number(now) > then);
    fixture.handled(member, "2");

    assertThat(replica.latest("me", 10))
        .extracting(Receipt::msgId)
        .containsExactlyInAnyOrder("1", "2");
    assertThat(replica.latest("me", 1))
        .containsExactly(
            new Receipt("2", "a", 2, Payload.digest(last.payload().body()), MessageState.HANDLED));
    assertThat(replica.latest("leader", 1)).isEmpty();
  }

  @Test
  void thePinOutlastsTheProcess() {
    assertThat(replica.pin()).isEmpty();
    Pin moved = new Pin("10.0.0.1", "fd00::2", 1_800_000_000_000L);

    replica.keep(new Pin("10.0.0.1", "10.0.0.1", 0));
    replica.keep(moved);

    Database restarted = fixture.node();
    assertThat(restarted.open("orders", "claim", null).replica().pin()).hasValue(moved);
    assertThat(restarted.open("invoices", "claim", null).replica().pin()).isEmpty();
  }

  @Test
  void nodesOnOneServerKeepTheirOwnRows() {
    Database database = fixture.node();
    Ledger first = database.open("jobs", "pinned", "a");
    first.replica().keep(List.of(handled("1", "a", 1)), "leader", "10.0.0.9", false);

    assertThat(database.open("jobs", "pinned", "a").reports().counts().handled()).isOne();
    assertThat(database.open("jobs", "pinned", "A").reports().counts().handled())
        .as("an embedded ledger follows its node to a new id")
        .isEqualTo(Dialect.of(fixture.server.url()).isEmbedded() ? 1 : 0);
  }

  private boolean keep(boolean leading, List<Receipt> receipts) {
    return replica.keep(receipts, "leader", "10.0.0.9", leading);
  }

  private long nextPosition(String msgId, String batch) {
    return fixture.store(arrival(msgId, batch)).get(0).position();
  }

  private void assertCounts(long waiting, long handled, long dead) {
    assertThat(ledger.reports().counts())
        .isEqualTo(new Counts(waiting, handled, dead, 0, IntakeCounts.NONE));
    // The report shows a negative backlog as none.
    assertThat(fixture.server.number("SELECT received FROM baton_topic WHERE name = 'orders'"))
        .isEqualTo(waiting + handled + dead);
  }

  private static Receipt handled(String msgId, String batch, long position) {
    return new Receipt(msgId, batch, position, -7, MessageState.HANDLED);
  }

  private static Receipt dead(String msgId, String batch, long position) {
    return new Receipt(msgId, batch, position, -7, MessageState.DEAD);
  }
}
