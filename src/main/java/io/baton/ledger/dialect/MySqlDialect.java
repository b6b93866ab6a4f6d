package io.baton.ledger.dialect;

import static java.util.Objects.requireNonNull;

import io.baton.support.Refusal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;

/** MySQL 8 and MariaDB, through the MariaDB driver. */
final class MySqlDialect implements Dialect {
  private static final Pattern KEY = Pattern.compile("\\bk(_\\w+)?\\b");
  private static final int UNION_SIZE = 500;
  private static final int PROPERTIES_BYTES = 256 << 10;

  @Override
  public String name() {
    return "mysql";
  }

  @Override
  public String now() {
    return "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)";
  }

  @Override
  public Map<String, String> timeouts(Duration limit) {
    String millis = Long.toString(limit.toMillis());
    // The user's connection-init-sql and Baton's run as one text. Bulk statements count no rows.
    return Map.of(
        "connectTimeout",
        millis,
        "socketTimeout",
        millis,
        "allowMultiQueries",
        "true",
        "useBulkStmts",
        "false");
  }

  /**
   * MariaDB reads the first comment and MySQL the second: it can only time out any idle session.
   */
  @Override
  public String sessionSetup(String process, Duration lease) {
    long seconds = Math.max(1, lease.toSeconds() / 2);
    return "%s, SESSION innodb_lock_wait_timeout = %d /*M! , idle_transaction_timeout = %d */ /*!80000 , wait_timeout = %d */"
        .formatted(tag(process), lease.toSeconds(), seconds, seconds);
  }

  /** MySQL bounds only its queries this way, and MariaDB every statement. */
  @Override
  public String statementLimit(Duration limit) {
    return " /*M! , max_statement_time = %s */ /*!80000 , max_execution_time = %d */"
        .formatted(limit.toMillis() / 1000.0, limit.toMillis());
  }

  @Override
  public Map<String, String> handlerProperties(String process) {
    return Map.of("initSql", tag(process));
  }

  @Override
  public Mark mark(String process) {
    return new Mark(tag(process), "DO RELEASE_LOCK(CONCAT('" + process + "', CONNECTION_ID()))");
  }

  /** A named lock is the one mark on a session that others can see without a privilege. */
  private static String tag(String process) {
    return "SET @baton = GET_LOCK(CONCAT('" + process + "', CONNECTION_ID()), 0)";
  }

  @Override
  public void endSessions(JdbcTemplate jdbc, String process) {
    for (long id :
        jdbc.queryForList(
            "SELECT id FROM information_schema.processlist WHERE IS_USED_LOCK(CONCAT(?, id)) = id",
            Long.class,
            process)) {
      try {
        jdbc.execute("KILL " + id);
      } catch (DataAccessException e) {
        LoggerFactory.getLogger(MySqlDialect.class)
            .debug("A session has ended, or is another user's", e);
      }
    }
  }

  /** Escaping can double a body on the wire. */
  @Override
  public long maxBodyBytes(JdbcTemplate jdbc) {
    return requireNonNull(jdbc.queryForObject("SELECT @@max_allowed_packet", Long.class)) / 2
        - PROPERTIES_BYTES;
  }

  @Override
  public void prepareMigration(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet lock =
            statement.executeQuery(
                "SELECT GET_LOCK(CONCAT('baton-', SHA2(DATABASE(), 224)), 300)")) {
      if (!lock.next() || lock.getObject(1) == null) {
        throw new Refusal(
            "spring.datasource.url names no database.", "Add one, as in jdbc:mysql://host/baton.");
      }
      if (lock.getInt(1) != 1) {
        throw new SQLException("Another node is still migrating the ledger");
      }
    }
  }

  @Override
  public boolean isRefusal(SQLException error) {
    // Denied database, denied login, unknown database, denied table, and denied login again.
    return Set.of(1044, 1045, 1049, 1142, 1698).contains(error.getErrorCode());
  }

  /** A join would use only the equalities of an index, and read a batch's whole backlog. */
  @Override
  public <T> List<T> lookUp(
      JdbcTemplate jdbc,
      String columns,
      String table,
      String condition,
      Rows keys,
      RowMapper<T> mapper) {
    String select = "SELECT " + columns + " FROM " + table + " t WHERE " + condition;
    if (BY_EQUAL_KEY.matcher(condition).matches()) {
      return jdbc.query(
          select.substring(0, select.length() - " = k".length()) + in(keys.size()),
          mapper,
          keys.columns().get(0).values());
    }
    List<String> names = keys.columns().stream().map(Rows.Column::name).toList();
    List<Integer> uses =
        KEY.matcher(select).results().map(use -> names.indexOf(use.group())).toList();
    List<Object[]> rows =
        keys.byRow().stream().map(row -> uses.stream().map(i -> row[i]).toArray()).toList();
    List<T> found = new ArrayList<>();
    asUnions(
        "(" + KEY.matcher(select).replaceAll("?") + ")",
        rows,
        (union, arguments) -> found.addAll(jdbc.query(union, mapper, arguments)));
    return found;
  }

  /**
   * On a handler's connection, the driver sends a batch of inserts in a form that has no SELECT.
   */
  @Override
  public void insertSelected(JdbcTemplate jdbc, String sql, List<Object[]> rows) {
    int select = sql.indexOf("SELECT");
    asUnions(
        sql.substring(select),
        rows,
        (union, arguments) -> jdbc.update(sql.substring(0, select) + union, arguments));
  }

  /** Repeats a query for each row of arguments, in as few statements as are wise. */
  private static void asUnions(
      String query, List<Object[]> rows, BiConsumer<String, Object[]> run) {
    for (int from = 0; from < rows.size(); from += UNION_SIZE) {
      List<Object[]> part = rows.subList(from, Math.min(rows.size(), from + UNION_SIZE));
      run.accept(
          String.join(" UNION ALL ", Collections.nCopies(part.size(), query)),
          part.stream().flatMap(Arrays::stream).toArray());
    }
  }

  @Override
  public void insert(JdbcTemplate jdbc, String table, int topic, Rows rows, boolean replace) {
    String row = "(" + topic + ", " + rows.each(column -> "?") + ")";
    jdbc.update(
        "INSERT INTO "
            + table
            + " (topic_id, "
            + rows.names()
            + ") VALUES "
            + String.join(", ", Collections.nCopies(rows.size(), row))
            + (replace
                ? " ON DUPLICATE KEY UPDATE "
                    + rows.each(column -> column.name() + " = VALUES(" + column.name() + ")")
                : ""),
        rows.byRow().stream().flatMap(Arrays::stream).toArray());
  }

  @Override
  public int updateEach(
      JdbcTemplate jdbc, String sql, Collection<String> keys, Object... arguments) {
    // On a small table MySQL would rather scan, and wait for rows that other writers hold.
    String byKey =
        sql.replaceFirst("^UPDATE (\\w+)", "UPDATE $1 FORCE INDEX (PRIMARY)")
            .replaceFirst("^DELETE FROM (\\w+)", "DELETE $1 FROM $1 FORCE INDEX (PRIMARY)");
    return jdbc.update(
        byKey + in(keys.size()), Stream.concat(Stream.of(arguments), keys.stream()).toArray());
  }

  @Override
  public String waitingBatches(int limit) {
    return Dialect.super.waitingBatches(limit).replace(" WHERE", " FORCE INDEX (PRIMARY) WHERE");
  }

  private static String in(int count) {
    return " IN (" + "?, ".repeat(count - 1) + "?)";
  }
}
