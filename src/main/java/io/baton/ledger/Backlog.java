package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads waiting messages. A read's cost depends on what it returns, and not on the backlog. */
public final class Backlog {
  /** Where a lane wants to read on. */
  public record Cursor(String batch, long position) {}

  private final Sql sql;

  Backlog(Sql sql) {
    this.sql = sql;
  }

  /** A page of the batches that have waiting messages. The empty text comes before all. */
  public List<String> batches(String after, int limit) {
    return sql.waitingBatches(after, limit);
  }

  /** Leaves out the batches in which nothing waits. */
  public List<BatchHead> heads(Collection<String> batches) {
    return sql.lookUp(
        "t.batch, t.pos, t.msg_id, t.group_no, t.due_at - $now AS due_in, t.avoid, t.attempts, t.crashes, t.parked, t.bury,"
            + " $now - t.failed_at AS failing_for",
        "baton_waiting",
        sql.firstOfBatch(MessageState.WAITING),
        Rows.keys(batches),
        (row, i) ->
            new BatchHead(
                row.getString(1),
                row.getLong(2),
                row.getString(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                new FailureHistory(
                    row.getInt(7), row.getInt(8), row.getBoolean(9), row.getBoolean(10)),
                row.getObject(11) == null ? null : Duration.ofMillis(row.getLong(11))));
  }

  /**
   * Up to {@code count} messages from each cursor on, in order, with the payloads that are small.
   */
  public List<StoredMessage> read(Collection<Cursor> cursors, int count, int maxPayload) {
    Rows keys =
        new Rows()
            .text("k", cursors, Cursor::batch)
            .number("k_from", cursors, Cursor::position)
            .number("k_to", cursors, cursor -> cursor.position() + count)
            .number("k_max", cursors, cursor -> maxPayload);
    List<StoredMessage> messages =
        new ArrayList<>(
            sql.lookUp(
                "t.batch, t.pos, t.msg_id, t.bytes, CASE WHEN t.bytes <= k_max THEN t.properties END AS properties,"
                    + " CASE WHEN t.bytes <= k_max THEN t.body END AS body, t.group_no",
                "baton_waiting",
                "t.state = $waiting AND t.batch = k AND t.pos >= k_from AND t.pos < k_to",
                keys,
                (row, i) ->
                    new StoredMessage(
                        row.getString(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getLong(7),
                        row.getInt(4),
                        payload(row, 5))));
    messages.sort(Comparator.comparingLong(StoredMessage::position));
    return messages;
  }

  /** The payloads of those messages that are not finished, by their ids. */
  public Map<String, Payload> payloads(Collection<StoredMessage> messages) {
    Rows keys =
        new Rows()
            .text("k", messages, StoredMessage::batch)
            .number("k_pos", messages, StoredMessage::position);
    return sql.lookUpMap(
        "t.msg_id, t.properties, t.body",
        "baton_waiting",
        "t.state = $waiting AND t.batch = k AND t.pos = k_pos",
        keys,
        (row, i) -> requireNonNull(payload(row, 2)));
  }

  public Optional<String> lastError(StoredMessage message) {
    return sql.first(
        "SELECT last_error FROM baton_waiting"
            + Entries.WAITING_ROW
            + " AND last_error IS NOT NULL",
        (row, i) -> row.getString(1),
        Entries.key(message));
  }

  private static @Nullable Payload payload(ResultSet row, int column) throws SQLException {
    byte[] properties = row.getBytes(column);
    return properties == null ? null : new Payload(properties, row.getBytes(column + 1));
  }
}
