package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.MessageState;
import io.baton.message.Ids;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an operator reads. No query's cost grows with the backlog. */
public final class Reports {
  /**
   * Across all nodes.
   *
   * @param parked batches, where the others count messages
   */
  public record Counts(long waiting, long handled, long dead, long parked, IntakeCounts intake) {}

  /** A message's row. The node and the time of finishing are null while it waits. */
  public record Row(
      Ids ids,
      MessageState state,
      long position,
      int attempts,
      boolean parked,
      @Nullable String lastError,
      @Nullable String failedOn,
      Instant storedAt,
      @Nullable Instant dueAt,
      @Nullable Instant finishedAt,
      @Nullable String nodeId,
      @Nullable String nodeIp) {}

  /** A live member's claim. */
  public record Owner(String nodeId, String nodeIp, long epoch) {}

  /** The number that a batch lacks, and the first message behind it. */
  public record Gap(long missing, boolean parked, Row first) {}

  /** A batch. It has no head if nothing waits that has a position. */
  public record Batch(
      String batch, @Nullable Row head, long backlog, @Nullable Owner owner, @Nullable Gap gap) {}

  private static final String ROW =
      "t.batch, t.msg_id, t.state, t.pos, t.attempts, t.parked, t.last_error, t.failed_on, t.stored_at, t.due_at";

  /** Parked messages are counted up to this number, since the tally can be off by one. */
  private static final int EXACT = 200;

  private final Sql sql;

  Reports(Sql sql) {
    this.sql = sql;
  }

  /**
   * A batch's first waiting messages behind that position, or its early ones behind that number.
   */
  List<Row> unfinished(MessageState state, String batch, long after, int limit) {
    return sql.query(
        "SELECT "
            + ROW
            + " FROM baton_waiting t WHERE topic_id = $topic AND state = ? AND batch = ? AND pos > ?"
            + " ORDER BY topic_id, state, batch, pos LIMIT ?",
        Reports::row,
        state.code(),
        batch,
        after,
        limit);
  }

  public Counts counts() {
    String tally = " FROM baton_tally WHERE topic_id = $topic)";
    return sql.first(
            "SELECT received, (SELECT sum(handled)"
                + tally
                + ", (SELECT sum(dead)"
                + tally
                + ", (SELECT sum(parked)"
                + tally
                + ", (SELECT count(*) FROM (SELECT batch FROM baton_waiting WHERE topic_id = $topic AND parked = TRUE LIMIT "
                + EXACT
                + ") p),"
                + " (SELECT count(*) FROM baton_gap g WHERE topic_id = $topic AND parked = 1 AND NOT EXISTS"
                + " (SELECT 1 FROM baton_waiting m WHERE m.topic_id = $topic AND m.parked = TRUE AND m.batch = g.batch)),"
                + " duplicates, conflicts, unbatched, filtered, mixed_priorities FROM baton_topic t"
                + " LEFT JOIN baton_intake i ON i.topic_id = t.topic_id WHERE t.topic_id = $topic",
            (row, i) ->
                new Counts(
                    Math.max(0, row.getLong(1) - row.getLong(2) - row.getLong(3)),
                    row.getLong(2),
                    row.getLong(3),
                    (row.getLong(5) < EXACT ? row.getLong(5) : Math.max(EXACT, row.getLong(4)))
                        + row.getLong(6),
                    new IntakeCounts(
                        row.getLong(7),
                        row.getLong(8),
                        row.getLong(9),
                        row.getLong(10),
                        row.getLong(11))))
        .orElseThrow();
  }

  /** By live member, how many batches it owns. Its cost is bounded by the nodes' lanes. */
  public Map<Long, Long> claims() {
    Set<Long> live = Roster.members(sql);
    return sql
        .query(
            "SELECT member, count(*) FROM baton_claim WHERE topic_id = $topic GROUP BY member",
            (row, i) -> Map.entry(row.getLong(1), row.getLong(2)))
        .stream()
        .filter(owner -> live.contains(owner.getKey()))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public List<String> ownedBatches(String nodeId, String after, int limit) {
    return sql.query(
        "SELECT batch FROM baton_claim WHERE topic_id = $topic AND batch > ? AND member = ? ORDER BY batch LIMIT ?",
        (row, i) -> row.getString(1),
        after,
        sql.number("SELECT member FROM baton_node WHERE topic_id = $topic AND node_id = ?", nodeId),
        limit);
  }

  public Optional<Row> message(String msgId) {
    return new Entries(sql)
        .read(msgId, entry -> entry.state().isFinished() ? finished(entry) : unfinished(entry));
  }

  /** Whether some batch that is not parked waits at a gap whose time is up within this long. */
  public boolean hasGapDueWithin(Duration time) {
    return sql.number(
            "SELECT 1 FROM baton_gap WHERE topic_id = $topic AND parked = 0 AND due_at < $now + ? LIMIT 1",
            time.toMillis())
        > 0;
  }

  private Optional<Row> unfinished(Entries.Entry entry) {
    return sql.first(
        "SELECT " + ROW + " FROM baton_waiting t" + Entries.UNFINISHED_ROW,
        Reports::row,
        Entries.key(entry.stored(), entry.state().code()));
  }

  private Optional<Row> finished(Entries.Entry entry) {
    return new Finishes(sql)
        .of(entry.group(), entry.msgId())
        .flatMap(
            finish ->
                sql.first(
                    "SELECT failures, last_error, stored_at FROM baton_message WHERE topic_id = $topic AND msg_id = ?",
                    (row, i) ->
                        new Row(
                            entry.stored().ids(),
                            entry.state(),
                            entry.position(),
                            row.getInt(1) + (entry.state() == MessageState.HANDLED ? 1 : 0),
                            false,
                            row.getString(2),
                            null,
                            Instant.ofEpochMilli(row.getLong(3)),
                            null,
                            Instant.ofEpochMilli(finish.at()),
                            finish.nodeId(),
                            finish.nodeIp()),
                    entry.msgId()));
  }

  public List<String> parkedBatches(String after, int limit) {
    String page = " AND batch > ? ORDER BY batch LIMIT ?)";
    return sql.query(
        "(SELECT batch FROM baton_waiting WHERE topic_id = $topic AND parked = TRUE"
            + page
            + " UNION (SELECT batch FROM baton_gap WHERE topic_id = $topic AND parked = 1"
            + page
            + " ORDER BY 1 LIMIT ?",
        (row, i) -> row.getString(1),
        after,
        limit,
        after,
        limit,
        limit);
  }

  private Map<String, Gap> gaps(List<String> batches) {
    Map<String, long[]> gaps =
        sql.lookUpMap(
            "t.batch, t.missing, t.parked",
            "baton_gap",
            "t.batch = k",
            Rows.keys(batches),
            (row, i) -> new long[] {row.getLong(2), row.getLong(3)});
    return sql.lookUpMap(
        ROW,
        "baton_waiting",
        sql.firstOfBatch(MessageState.EARLY),
        Rows.keys(gaps.keySet()),
        (row, i) -> {
          long[] gap = requireNonNull(gaps.get(row.getString("batch")));
          return new Gap(gap[0], gap[1] == 1, row(row, i));
        });
  }

  /** In the order asked for, without those that the ledger does not know. */
  public List<Batch> batches(List<String> batches) {
    Rows keys = Rows.keys(batches);
    Map<String, Row> heads =
        sql.lookUpMap(
            ROW, "baton_waiting", sql.firstOfBatch(MessageState.WAITING), keys, Reports::row);
    Map<String, Long> tails = sql.numbers("baton_batch", "tail", batches);
    Map<String, Owner> owners =
        sql.lookUpMap(
            "t.batch, t.node_id, t.node_ip, t.epoch",
            "baton_claim",
            "t.batch = k AND EXISTS (SELECT 1 FROM baton_node n WHERE n.topic_id = $topic AND n.member = t.member)",
            keys,
            (row, i) -> new Owner(row.getString(2), row.getString(3), row.getLong(4)));
    Map<String, Gap> gaps = gaps(batches);
    List<Batch> found = new ArrayList<>();
    for (String batch : batches) {
      Row head = heads.get(batch);
      if (head != null || tails.containsKey(batch)) {
        long backlog =
            head == null ? 0 : tails.getOrDefault(batch, head.position()) - head.position() + 1;
        found.add(new Batch(batch, head, backlog, owners.get(batch), gaps.get(batch)));
      }
    }
    return found;
  }

  private static Row row(ResultSet row, int index) throws SQLException {
    return new Row(
        Ids.fromLedger(row.getString("msg_id"), row.getString("batch")),
        MessageState.of(row.getInt("state")),
        row.getLong("pos"),
        row.getInt("attempts"),
        row.getBoolean("parked"),
        row.getString("last_error"),
        row.getString("failed_on"),
        Instant.ofEpochMilli(row.getLong("stored_at")),
        time(row, "due_at"),
        null,
        null,
        null);
  }

  private static @Nullable Instant time(ResultSet row, String column) throws SQLException {
    long millis = row.getLong(column);
    return millis == 0 ? null : Instant.ofEpochMilli(millis);
  }
}
