package io.baton.ledger;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What operators have done. An act is written before it begins, and its result when it ends. */
public final class Audit {
  private static final Duration KEPT_FOR = Duration.ofDays(400);
  private static final int TIME_DIGITS = 15;

  /** Who asks for what, on which node. */
  public record Act(String who, String act, String subject, @Nullable String reason, String node) {}

  /** An act as it is recorded. It has no result while it runs, or if its node has died. */
  public record Entry(String id, Act act, @Nullable String result) {
    public Instant at() {
      return Instant.ofEpochMilli(Long.parseLong(id.substring(0, TIME_DIGITS)));
    }
  }

  private final Sql sql;

  Audit(Sql sql) {
    this.sql = sql;
  }

  /** Returns its id. */
  public String begin(Act act) {
    long now = sql.number("SELECT $now");
    String id = idAt(now) + UUID.randomUUID().toString().substring(0, 8);
    sql.update(
        "INSERT INTO baton_audit (topic_id, act_id, who, act, subject, reason, node_id) VALUES ($topic, ?, ?, ?, ?, ?, ?)",
        id,
        act.who(),
        act.act(),
        act.subject(),
        act.reason(),
        act.node());
    sql.update(
        "DELETE FROM baton_audit WHERE topic_id = $topic AND act_id < ?",
        idAt(now - KEPT_FOR.toMillis()));
    return id;
  }

  private static String idAt(long millis) {
    String digits = Long.toString(millis);
    return "0".repeat(TIME_DIGITS - digits.length()) + digits + "-";
  }

  public void end(String id, String result) {
    sql.update(
        "UPDATE baton_audit SET result = ? WHERE topic_id = $topic AND act_id = ?", result, id);
  }

  /** The newest acts before the one with that id, or of all if it is empty. */
  public List<Entry> page(String before, int limit) {
    return sql.query(
        "SELECT act_id, who, act, subject, reason, node_id, result FROM baton_audit"
            + " WHERE topic_id = $topic AND act_id < ? ORDER BY topic_id DESC, act_id DESC LIMIT ?",
        (row, i) ->
            new Entry(
                row.getString(1),
                new Act(
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getString(5),
                    row.getString(6)),
                row.getString(7)),
        before.isEmpty() ? "~" : before,
        limit);
  }
}
