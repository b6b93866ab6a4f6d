package io.baton.ledger.dialect;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.springframework.jdbc.core.JdbcTemplate;

/** Fences, deletes, logs and counts a member's handled messages in one round trip. */
record PostgresFinish(
    JdbcTemplate jdbc, UnaryOperator<String> expand, Member member, int slot, boolean archive) {
  private static final String LOG =
      "logged AS (INSERT INTO baton_finish (topic_id, group_no, nonce, messages, node_id, node_ip, msg_ids)";

  private static final String COUNT =
      """
      UPDATE baton_tally SET handled = handled + (SELECT count(*) FROM gone)
      WHERE topic_id = $topic AND member = ? AND slot = ? RETURNING (SELECT count(*) FROM gone),
      """;

  /** The settings are for a handler's session, which Baton has not set up. */
  private static final String FENCE =
      """
      SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
        set_config('plan_cache_mode', 'force_generic_plan', true);
      WITH fence AS (
        SELECT FROM baton_tally WHERE topic_id = $topic AND member = ? AND slot = ? FOR UPDATE),
      """;

  private static final String ONE =
      """
      %s gone AS (DELETE FROM baton_waiting WHERE topic_id = $topic AND state = $waiting
        AND batch = ? AND pos = ? AND msg_id = ? AND EXISTS (SELECT FROM fence) RETURNING 1),
      %s SELECT $topic, ?, ?, ?, ?, ?, ? FROM gone) %s 0
      """
          .formatted(FENCE, LOG, COUNT);

  /** Rows are deleted by their addresses, since the planner may run a join backwards. */
  private static final String MANY =
      """
      %s found AS (
        SELECT w.ctid AS address
        FROM fence, (SELECT unnest(?::text[]), unnest(?::int8[]), unnest(?::text[])) k(batch, pos, id),
          LATERAL (SELECT ctid FROM baton_waiting WHERE topic_id = $topic AND state = $waiting
                   AND batch = k.batch AND pos = k.pos AND msg_id = k.id OFFSET 0) w),
      gone AS (
        DELETE FROM baton_waiting WHERE ctid = ANY (ARRAY(SELECT address FROM found)) RETURNING 1),
      %s SELECT $topic, * FROM unnest(?::int8[], ?::int8[], ?::int8[], ?::text[], ?::text[], ?::bytea[])
        WHERE EXISTS (SELECT FROM gone))
      %s (SELECT count(*) FROM found)
      """
          .formatted(FENCE, LOG, COUNT);

  private static final String ONE_ARCHIVED = archived(ONE);
  private static final String MANY_ARCHIVED = archived(MANY);

  private static String archived(String statement) {
    String copy = Dialect.ARCHIVE.formatted(MessageState.HANDLED.code(), "$now", "gone");
    return statement
        .replace("RETURNING 1),", "RETURNING *),")
        .replace(COUNT, ", kept AS (" + copy + ") " + COUNT);
  }

  private record Counts(int deleted, int found) {}

  /** Returns how many of them were still waiting. */
  int of(List<StoredMessage> messages, Rows log) {
    Rows keys =
        new Rows()
            .text("batch", messages, StoredMessage::batch)
            .number("pos", messages, StoredMessage::position)
            .text("id", messages, StoredMessage::msgId);
    boolean one = messages.size() == 1;
    List<Object> arguments = new ArrayList<>(List.of(member.id(), slot));
    for (Rows rows : List.of(keys, log)) {
      rows.columns().forEach(column -> arguments.add(one ? column.values()[0] : column.values()));
    }
    if (archive) {
      arguments.addAll(List.of(member.nodeId(), member.nodeIp()));
    }
    arguments.addAll(List.of(member.id(), slot));

    String sql = archive ? (one ? ONE_ARCHIVED : MANY_ARCHIVED) : (one ? ONE : MANY);
    Counts counts = execute(sql, arguments);
    // A row that an operator's command changed meanwhile has a new address, so try again.
    return counts.deleted() + (counts.deleted() < counts.found() ? of(messages, log) : 0);
  }

  private Counts execute(String sql, List<Object> arguments) {
    return requireNonNull(
        jdbc.execute(
            expand.apply(sql),
            (PreparedStatement statement) -> {
              for (int i = 0; i < arguments.size(); i++) {
                statement.setObject(i + 1, arguments.get(i));
              }
              statement.execute();
              statement.getMoreResults(); // Skips the result of the settings.
              try (ResultSet row = statement.getResultSet()) {
                if (!row.next()) {
                  throw Fenced.expelled();
                }
                return new Counts(row.getInt(1), row.getInt(2));
              }
            }));
  }
}
