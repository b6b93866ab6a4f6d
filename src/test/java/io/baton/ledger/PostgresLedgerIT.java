package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.demo.Database;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.StoredMessage;
import io.baton.rig.Eventually;
import io.baton.rig.Postgres;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("all")
class PostgresLedgerIT extends LedgerContract {
  @Override
  Database create() {
    return Postgres.freshDatabase();
  }

  /** A session has reported what it read by the time that it is gone. */
  private long indexEntriesRead(String table) {
    database.close();
    Eventually.await()
        .until(
            () ->
                server.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                            + " AND application_name LIKE 'baton %'")
                    == 0);
    database = node();
    long read =
        server.number(
            "SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = '" + table + "'");
    ledger = database.open("orders", "claim", null);
    return read;
  }

  @Test
  void behindAnOldSnapshotNoFinishedRowsAreRead() throws SQLException {
    try (java.sql.Connection backup = server.connect();
        Statement statement = backup.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM baton_topic");
      Member member = join("a");
      for (int group = 0; group < 120; group++) {
        String prefix = group + "-";
        List<StoredMessage> stored =
            store(
                IntStream.range(0, 200)
                    .mapToObj(i -> arrival(prefix + i, "b" + i % 4))
                    .toArray(Arrivals.Arrival[]::new));
        ledger.outcomes().handled(member, stored, List.of());
      }
      long emptyUpTo = ledger.timeline().now().time();
      Eventually.await().until(() -> ledger.timeline().now().time() > emptyUpTo + 1);
      store(arrival("last", "b0"));
      long before = indexEntriesRead("baton_waiting");

      assertThat(ledger.backlog().heads(List.of("b0", "b1", "b2", "b3")))
          .map(BatchHead::msgId)
          .containsExactly("last");
      ledger.timeline().sawEmptyUpTo(emptyUpTo);
      assertThat(ledger.timeline().oldestAge()).isPositive();
      assertThat(database.oldestSnapshot().orElseThrow().holder()).startsWith("the session ");

      assertThat(indexEntriesRead("baton_waiting") - before).as("of 24,000").isBetween(1L, 200L);
    }
  }

  @Test
  void aBusyBatchsRowIsNotReachedThroughItsEarlierVersions() {
    for (int group = 1; group <= 100; group++) {
      assertThat(store(arrival("m" + group, "b")).get(0).position()).isEqualTo(group);
    }
    assertThat(indexEntriesRead("baton_batch")).as("for 100 groups").isBetween(1L, 10L);
  }

  @Test
  void aBatchsRowIsFoundAfterOthersHaveMovedIt() throws SQLException {
    for (int group = 1; group <= 3; group++) {
      store(arrival("a" + group, "a"), arrival("b" + group, "b"), arrival("c" + group, "b"));
    }
    try (java.sql.Connection other = server.connect();
        Statement statement = other.createStatement()) {
      for (int round = 1; round <= 4; round++) {
        statement.execute("UPDATE baton_batch SET tail = tail WHERE batch = 'a'");
        statement.execute("VACUUM FULL baton_batch");
        assertThat(store(arrival("d" + round, "a"), arrival("e" + round, "b")))
            .map(StoredMessage::position)
            .containsExactly(3L + round, 6L + round);
      }
    }
  }

  @Test
  void theServerEndsAStatementBeforeTheClientGivesUpOnIt() throws SQLException {
    Member member = join("a");
    try (java.sql.Connection other = server.connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN; SELECT * FROM baton_node FOR UPDATE");
      assertThatThrownBy(() -> ledger.roster().tell(member, 1, true))
          .hasMessageContaining("statement timeout");
      assertThat(
              server.number(
                  "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                      + " AND wait_event_type = 'Lock'"))
          .isZero();
    }
  }
}
