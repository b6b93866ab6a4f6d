package io.baton.ledger.dialect;

import static java.util.Objects.requireNonNullElse;

import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import io.baton.support.Refusal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementSetter;
import org.springframework.jdbc.core.RowMapper;

/** PostgreSQL takes many rows as arrays, which costs it half the CPU of a JDBC batch. */
final class PostgresDialect implements Dialect {
  private static final long MIGRATION_LOCK = 0x6261746f6eL; // "baton"

  private final PostgresTails tails = new PostgresTails();

  @Override
  public String name() {
    return "postgresql";
  }

  @Override
  public String now() {
    // This runs for each row, and extract() would use slower decimal arithmetic.
    return "(date_part('epoch', statement_timestamp()) * 1000)::bigint";
  }

  @Override
  public Map<String, String> timeouts(Duration limit) {
    String seconds = Long.toString(limit.toSeconds());
    return Map.of("connectTimeout", seconds, "socketTimeout", seconds);
  }

  @Override
  public boolean goesOnAfterRollback() {
    return false;
  }

  /**
   * The tables swing between empty and huge faster than their statistics follow. Every statement
   * here is written for an index, so the planner is left no other choice.
   */
  @Override
  public String sessionSetup(String process, Duration lease) {
    return """
        SET application_name = '%s'; SET idle_in_transaction_session_timeout = %d;
        SET default_transaction_isolation = 'read committed';
        SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off;
        SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan
        """
        .formatted(sessionName(process), lease.toMillis() / 2);
  }

  @Override
  public Map<String, String> handlerProperties(String process) {
    return Map.of("ApplicationName", sessionName(process));
  }

  @Override
  public Mark mark(String process) {
    return new Mark("SET LOCAL application_name = '" + sessionName(process) + "'", "");
  }

  private static String sessionName(String process) {
    return "baton " + process;
  }

  @Override
  public void endSessions(JdbcTemplate jdbc, String process) {
    jdbc.queryForList(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = ?"
            + " AND usename = current_user AND xact_start IS NOT NULL AND pid <> pg_backend_pid()",
        sessionName(process));
  }

  @Override
  public void prepareMigration(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      try (ResultSet encoding = statement.executeQuery("SHOW server_encoding")) {
        if (encoding.next() && !Set.of("UTF8", "SQL_ASCII").contains(encoding.getString(1))) {
          throw new Refusal(
              "The database's encoding is "
                  + encoding.getString(1)
                  + ", which cannot hold every id.",
              "Point spring.datasource.url at a database created with ENCODING 'UTF8'.");
        }
      }
      statement.execute("SELECT pg_advisory_lock(" + MIGRATION_LOCK + ")");
    }
  }

  @Override
  public boolean isRefusal(SQLException error) {
    // 08004 is the driver's word for a password that was asked for and not given.
    return requireNonNullElse(error.getSQLState(), "").matches("28...|3D000|3F000|42...|08004");
  }

  @Override
  public <T> List<T> lookUp(
      JdbcTemplate jdbc,
      String columns,
      String table,
      String condition,
      Rows keys,
      RowMapper<T> mapper) {
    if (BY_EQUAL_KEY.matcher(condition).matches()) { // One sorted pass over the index.
      return jdbc.query(
          "SELECT "
              + columns
              + " FROM "
              + table
              + " t WHERE "
              + condition.replaceFirst("k$", "ANY (?::text[])"),
          arrays(keys),
          mapper);
    }
    // OFFSET 0 keeps the planner from turning the look-ups into a join that it may run backwards.
    String sql =
        "SELECT t.* FROM (SELECT "
            + unnest(keys)
            + ") AS k("
            + keys.names()
            + "), LATERAL (SELECT "
            + columns
            + " FROM "
            + table
            + " t WHERE "
            + condition
            + " OFFSET 0) t";
    return jdbc.query(sql, arrays(keys), mapper);
  }

  @Override
  public <T> List<T> readTails(
      JdbcTemplate jdbc, int topic, String columns, Rows batches, RowMapper<T> mapper) {
    List<T> found = new ArrayList<>();
    Rows missed =
        tails.read(
            jdbc, topic, columns, batches, row -> found.add(mapper.mapRow(row, found.size())));
    found.addAll(Dialect.super.readTails(jdbc, topic, columns, missed, mapper));
    return found;
  }

  @Override
  public void replaceTails(JdbcTemplate jdbc, int topic, Rows rows) {
    Rows missed = tails.update(jdbc, topic, rows);
    if (!missed.isEmpty()) {
      String sql = insertion("baton_batch", topic, missed, true) + PostgresTails.RETURNING;
      jdbc.query(sql, arrays(missed), tails.remember(topic));
    }
  }

  @Override
  public void insert(JdbcTemplate jdbc, String table, int topic, Rows rows, boolean replace) {
    jdbc.update(insertion(table, topic, rows, replace), arrays(rows));
  }

  private static String insertion(String table, int topic, Rows rows, boolean replace) {
    String sql =
        "INSERT INTO "
            + table
            + " AS t (topic_id, "
            + rows.names()
            + ") SELECT "
            + topic
            + ", "
            + unnest(rows);
    if (replace) {
      sql +=
          " ON CONFLICT (topic_id, "
              + rows.columns().get(0).name()
              + ") DO UPDATE SET "
              + rows.columns().stream()
                  .skip(1)
                  .map(c -> c.name() + " = excluded." + c.name())
                  .collect(Collectors.joining(", "));
    }
    return sql;
  }

  @Override
  public int updateEach(
      JdbcTemplate jdbc, String sql, Collection<String> keys, Object... arguments) {
    return jdbc.update(sql + " = ANY (?::text[])", arrays(Rows.keys(keys), arguments));
  }

  /**
   * While a snapshot is old, a batch's finished rows stay in the index, ahead of its head. Waiting
   * positions are consecutive, so the search can begin at one below the tail that does not wait.
   */
  @Override
  public String first(MessageState state) {
    String steps =
        Stream.of(8, 64, 512, 4096, 32_768, 262_144)
            .map(
                back ->
                    """
                     WHEN b.tail <= %d THEN 0 WHEN (SELECT 1 FROM baton_waiting h WHERE h.topic_id = $topic
                     AND h.state = $waiting AND h.batch = k AND h.pos = b.tail - %1$d) IS NULL THEN b.tail - %1$d
                    """
                        .formatted(back))
            .collect(Collectors.joining());
    String start =
        " AND t.pos > coalesce((SELECT CASE"
            + steps
            + " END FROM baton_batch b WHERE b.batch = k AND b.topic_id = $topic), 0)";
    return (state == MessageState.WAITING ? start : "") + " ORDER BY t.pos LIMIT 1";
  }

  @Override
  public String statementLimit(Duration limit) {
    return "; SET statement_timeout = " + limit.toMillis();
  }

  /** A writer in another database of the server holds the horizon back as well. */
  @Override
  public Optional<Snapshot> oldestSnapshot(JdbcTemplate jdbc) {
    String query =
        """
        SELECT x::text, holder FROM (
          SELECT backend_xid AS x, 'the session ' || pid AS holder, 0 AS rank FROM pg_stat_activity
          UNION ALL SELECT transaction, 'a prepared transaction', 0 FROM pg_prepared_xacts
          UNION ALL SELECT xmin, 'the replication slot ' || slot_name, 1 FROM pg_replication_slots
          UNION ALL SELECT backend_xmin, 'the session ' || pid, 2 FROM pg_stat_activity
            WHERE usename IS NOT NULL AND coalesce(datname, current_database()) = current_database()) h
        WHERE x IS NOT NULL AND age(x) > 100 ORDER BY age(x) DESC, rank LIMIT 1
        """;
    return jdbc.query(query, (row, i) -> new Snapshot(row.getString(1), row.getString(2))).stream()
        .findAny();
  }

  /** Steps from one batch to the next in the index, past however many messages each holds. */
  @Override
  public String waitingBatches(int limit) {
    return """
        WITH RECURSIVE b(batch) AS (
          SELECT ?::text COLLATE "C"
          UNION ALL
          SELECT (SELECT m.batch FROM baton_waiting m WHERE m.topic_id = $topic AND m.state = $waiting
                  AND m.batch > b.batch ORDER BY m.batch LIMIT 1)
          FROM b WHERE b.batch IS NOT NULL)
        SELECT batch FROM b WHERE batch IS NOT NULL OFFSET 1 LIMIT %d
        """
        .formatted(limit);
  }

  @Override
  public OptionalInt finishAtOnce(
      JdbcTemplate jdbc,
      UnaryOperator<String> expand,
      Member member,
      int slot,
      List<StoredMessage> messages,
      Supplier<Rows> log,
      boolean archive) {
    return OptionalInt.of(
        new PostgresFinish(jdbc, expand, member, slot, archive).of(messages, log.get()));
  }

  /** Unnests in the select list, since in FROM each column would first be copied. */
  private static String unnest(Rows rows) {
    return rows.each(column -> "unnest(?::" + column.type() + "[])");
  }

  static PreparedStatementSetter arrays(Rows rows, Object... before) {
    return statement -> {
      int index = 0;
      for (Object argument : before) {
        statement.setObject(++index, argument);
      }

      for (Rows.Column column : rows.columns()) {
        statement.setObject(++index, column.values());
      }
    };
  }
}
