package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.Setback;
import io.baton.ledger.model.StoredMessage;
import io.baton.rig.Eventually;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the sweeps read, and what a node asks for all its topics at once. */
abstract class TimelineContract extends HandlersContract {
  private static final FailureHistory ONCE = new FailureHistory(1, 0, false, false);

  private List<String> batches(Timeline.Order order, long upTo, int count) {
    return ledger.timeline().page(order, -1, upTo, count).entries().stream()
        .map(Timeline.Entry::batch)
        .toList();
  }

  private void awaitLaterTime() {
    long now = ledger.timeline().now().time();
    Eventually.await().until(() -> ledger.timeline().now().time() > now + 1);
  }

  @Test
  void aPageBeginsWithTheOldestAndNeverEndsWithinOneTime() {
    store(arrival("1", "z"));
    awaitLaterTime();
    store(arrival("2", "b"), arrival("3", "a"));
    awaitLaterTime();
    store(arrival("4", "c"));

    assertThat(batches(Timeline.Order.STORED, Long.MAX_VALUE, 1)).containsExactly("z");
    assertThat(batches(Timeline.Order.STORED, Long.MAX_VALUE, 9)).startsWith("z").endsWith("c");
    server.execute("UPDATE baton_waiting SET stored_at = 5");
    assertThat(batches(Timeline.Order.STORED, Long.MAX_VALUE, 2)).hasSize(4);
  }

  @Test
  void setbacksOfEveryKindShareACommitAndComeDueInTheirOrder() {
    Member member = join("a");
    store(arrival("1", "a"), arrival("2", "b"), arrival("3", "c"), arrival("4", "d"));
    ledger
        .outcomes()
        .setBack(
            member,
            List.of(
                new Setback(Setback.Kind.COUNTED, stored("1"), ONCE, "no", Duration.ofHours(3)),
                new Setback(Setback.Kind.EXCUSED, stored("2"), ONCE, "busy", Duration.ZERO),
                new Setback(Setback.Kind.NOT_DUE, stored("3"), ONCE, "", Duration.ofHours(2))));
    long now = ledger.timeline().now().time();

    assertThat(batches(Timeline.Order.DUE, now, 9)).containsExactly("b");
    assertThat(batches(Timeline.Order.DUE, Long.MAX_VALUE, 9)).containsExactly("b", "c", "a");
    assertThat(ledger.timeline().untilFirst(Timeline.Order.DUE, now).orElseThrow())
        .isBetween(Duration.ofHours(1), Duration.ofHours(2));
    assertThat(Stream.of("a", "b", "c").map(batch -> head(batch).history().attempts()))
        .containsExactly(1, 0, 0);
    assertThat(Stream.of("a", "b", "c", "d").map(batch -> head(batch).failingFor() != null))
        .containsExactly(true, true, false, false);
  }

  @Test
  void theHeadIsFoundHoweverManyAreBeforeAndBehindIt() {
    Member member = join("a");
    List<StoredMessage> all =
        store(
            IntStream.rangeClosed(1, 600)
                .mapToObj(i -> arrival("m" + i, "a"))
                .toArray(Arrivals.Arrival[]::new));
    int done = 0;
    for (int head : List.of(2, 88, 89, 90, 536, 537, 538, 592, 593, 594, 600)) {
      ledger.outcomes().handled(member, all.subList(done, head - 1), List.of());
      done = head - 1;
      assertThat(head("a").position()).isEqualTo(head);
    }
    handled(member, "m600");
    assertThat(ledger.backlog().heads(List.of("a"))).isEmpty();
  }

  @Test
  void oneRenewalServesTheNamedTopicsOfOneProcess() {
    Ledger second = database.open("second", "claim", null);
    Ledger leftOut = database.open("left-out", "claim", null);
    List<Ledger> all = List.of(ledger, second, leftOut);
    for (Ledger each : all) {
      each.roster().join("a", "10.0.0.1", "mine");
      each.roster().join("b", "10.0.0.2", "other");
    }

    database.leases().renew("mine", List.of(ledger, second));

    Map<Ledger, Roster.Roll> rolls = database.leases().rolls(all);
    assertThat(all)
        .map(each -> rolls.get(each).leases().stream().map(Roster.Lease::beats).toList())
        .containsExactly(List.of(1L, 0L), List.of(1L, 0L), List.of(0L, 0L));
  }

  @Test
  void anotherMembersLockedRowHoldsUpNoRenewal() throws SQLException {
    join("frozen");
    join("a");
    try (java.sql.Connection frozen = server.connect();
        Statement statement = frozen.createStatement()) {
      frozen.setTransactionIsolation(java.sql.Connection.TRANSACTION_READ_COMMITTED);
      frozen.setAutoCommit(false);
      statement.execute("DELETE FROM baton_node WHERE node_id = 'frozen'");
      renew("a");
      frozen.rollback();
    }
    assertThat(ledger.roster().leases()).map(Roster.Lease::beats).containsExactly(0L, 1L);
  }

  @Test
  void aTopicIsKnownToBeEmptyOnlyUntilSomethingIsStored() {
    Census census = database.census(Duration.ZERO);
    store(arrival("1", "a"));
    handled(join("a"), "1");
    assertThat(census.of(ledger).counts()).isEqualTo(ledger.reports().counts());
    database.leases().rolls(List.of(ledger));
    assertThat(ledger.isKnownEmpty()).isTrue();

    store(arrival("2", "a"));
    database.leases().rolls(List.of(ledger));
    assertThat(ledger.isKnownEmpty()).isFalse();
    assertThat(census.of(ledger).counts().waiting()).isOne();
    assertThat(ledger.isKnownEmpty()).isFalse();
  }
}
