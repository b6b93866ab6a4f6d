package io.baton.ledger;

import io.baton.ledger.dialect.Dialect;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Finished messages with their bodies. A row is written in the commit that finishes its message.
 */
public final class Archive {
  static final String ROW = " WHERE topic_id = $topic AND batch = ? AND pos = ? AND group_no = ?";

  private static final int PURGE_STEP = 2000;

  private final Sql sql;
  private volatile boolean on;

  /** While it is off, one look that finds it empty is the last. */
  private volatile boolean mayHaveRows = true;

  Archive(Sql sql) {
    this.sql = sql;
  }

  public void turnOn() {
    on = true;
  }

  boolean isOn() {
    return on;
  }

  /** Copies waiting messages within the caller's transaction, which is about to delete them. */
  void add(Sql within, List<StoredMessage> messages, MessageState end, Member by) {
    if (on) {
      within.insertSelected(
          Dialect.ARCHIVE.formatted(end.code(), "$now", "baton_waiting") + Entries.WAITING_ROW,
          messages.stream().map(one -> Entries.key(one, by.nodeId(), by.nodeIp())).toList());
    }
  }

  /** A batch's first messages behind that position. */
  List<Reports.Row> rows(String batch, long after, int limit) {
    return sql.query(
        "SELECT msg_id, state, pos, attempts, last_error, stored_at, finished_at, node_id, node_ip"
            + " FROM baton_archive WHERE topic_id = $topic AND batch = ? AND pos > ?"
            + " ORDER BY topic_id, batch, pos, group_no LIMIT ?",
        (row, i) -> {
          MessageState state = stateOf(row.getInt(2));
          return new Reports.Row(
              Ids.fromLedger(row.getString(1), batch),
              state,
              row.getLong(3),
              row.getInt(4) + (state == MessageState.HANDLED ? 1 : 0),
              false,
              row.getString(5),
              null,
              Instant.ofEpochMilli(row.getLong(6)),
              null,
              Instant.ofEpochMilli(row.getLong(7)),
              row.getString(8),
              row.getString(9));
        },
        batch,
        after,
        limit);
  }

  private static MessageState stateOf(int code) {
    return code == MessageState.HANDLED.code() ? MessageState.HANDLED : MessageState.of(code);
  }

  /** Purges some of what finished longer ago than this. Returns whether more may be due. */
  public boolean purgeStep(Duration age) {
    if (!on && !mayHaveRows) {
      return false;
    }
    String from = " FROM baton_archive WHERE topic_id = $topic AND finished_at > 0";
    String first = " ORDER BY topic_id, finished_at LIMIT ?";
    List<Object[]> due =
        sql.query(
            "SELECT batch, pos, group_no" + from + " AND finished_at < ?" + first,
            (row, i) -> new Object[] {row.getString(1), row.getLong(2), row.getLong(3)},
            sql.number("SELECT $now") - age.toMillis(),
            PURGE_STEP);
    if (!due.isEmpty()) {
      sql.transaction(() -> sql.batch("DELETE FROM baton_archive" + ROW, due));
    } else if (!on) {
      mayHaveRows = sql.number("SELECT finished_at" + from + first, 1) > 0;
    }
    return due.size() == PURGE_STEP;
  }
}
