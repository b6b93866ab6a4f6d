package io.baton.ledger.dialect;

import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;

/** H2, in this process or as a server. */
final class H2Dialect implements Dialect {
  /** H2 reads and writes whole pages of rows, so a larger body must be kept outside its row. */
  private static final int IN_ROW_BYTES = 16 << 10;

  /** A larger value is streamed. Only a body can be so large. */
  private static final int STREAMED_BYTES = 1 << 20;

  private static final int FILL_PERCENT = 40;
  private static final int COMPACTED_BYTES = 8 << 20;

  private final boolean remote;

  H2Dialect(String url) {
    remote = url.startsWith("jdbc:h2:tcp:") || url.startsWith("jdbc:h2:ssl:");
  }

  @Override
  public boolean isEmbedded() {
    return !remote;
  }

  @Override
  public String name() {
    return "h2";
  }

  @Override
  public String now() {
    return "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS bigint)";
  }

  @Override
  public Map<String, String> timeouts(Duration limit) {
    return remote ? Map.of("NETWORK_TIMEOUT", Long.toString(limit.toMillis())) : Map.of();
  }

  /**
   * H2 writes commits late unless told not to, and forgets being told when it reopens the file.
   * With a write for each commit, keeping old pages for the default 45 s would bloat the file.
   */
  @Override
  public String sessionSetup(String process, Duration lease) {
    return "SET WRITE_DELAY 0; SET RETENTION_TIME 1000; SET MAX_LENGTH_INPLACE_LOB %d; SET LOCK_TIMEOUT %d"
        .formatted(IN_ROW_BYTES, lease.toMillis());
  }

  @Override
  public String statementLimit(Duration limit) {
    return remote ? "; SET QUERY_TIMEOUT " + limit.toMillis() : "";
  }

  /** Uses H2's own API, since writing each commit at once turns its compacting thread off. */
  @Override
  public void compact(JdbcTemplate jdbc) {
    if (!remote) {
      jdbc.execute(
          (ConnectionCallback<Boolean>)
              connection -> {
                if (!(connection.unwrap(JdbcConnection.class).getSession()
                    instanceof SessionLocal session)) {
                  return false; // Under AUTO_SERVER, another process has the file.
                }
                MVStore store = session.getDatabase().getStore().getMvStore();
                try {
                  return store.compact(FILL_PERCENT, COMPACTED_BYTES) && store.commit() > 0;
                } catch (MVStoreException e) {
                  throw new SQLException(e);
                }
              });
    }
  }

  @Override
  public void prepareMigration(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE IF NOT EXISTS baton_migration_lock (id integer PRIMARY KEY)");
      connection.setAutoCommit(false);
      // The row is never committed, and only serves as a lock.
      statement.execute("INSERT INTO baton_migration_lock VALUES (1)");
    }
  }

  @Override
  public boolean isRefusal(SQLException error) {
    return Set.of(
            ErrorCode.WRONG_USER_OR_PASSWORD,
            ErrorCode.DATABASE_ALREADY_OPEN_1,
            ErrorCode.REMOTE_DATABASE_NOT_FOUND_1,
            ErrorCode.DATABASE_NOT_FOUND_WITH_IF_EXISTS_1,
            ErrorCode.ADMIN_RIGHTS_REQUIRED,
            ErrorCode.FILE_CREATION_FAILED_1,
            ErrorCode.FILE_CORRUPTED_1,
            ErrorCode.DATABASE_IS_READ_ONLY,
            ErrorCode.UNSUPPORTED_SETTING_1,
            ErrorCode.URL_FORMAT_ERROR_2,
            ErrorCode.URL_RELATIVE_TO_CWD)
        .contains(error.getErrorCode());
  }

  @Override
  public <T> List<T> lookUp(
      JdbcTemplate jdbc,
      String columns,
      String table,
      String condition,
      Rows keys,
      RowMapper<T> mapper) {
    // H2 never reorders an outer join.
    String sql =
        "SELECT "
            + columns
            + " FROM TABLE("
            + keys.each(
                c ->
                    c.name()
                        + (c.type().equals("text") ? " varchar_casesensitive" : " bigint")
                        + " = ?")
            + ") k LEFT JOIN "
            + table
            + " t ON "
            + condition;
    List<T> found = new ArrayList<>();
    jdbc.query(
        sql,
        statement -> {
          for (int i = 0; i < keys.columns().size(); i++) {
            statement.setObject(i + 1, keys.columns().get(i).values());
          }
        },
        (ResultSet row) -> {
          if (row.getObject(1) != null) {
            found.add(mapper.mapRow(row, found.size()));
          }
        });
    return found;
  }

  @Override
  public void insert(JdbcTemplate jdbc, String table, int topic, Rows rows, boolean replace) {
    List<Object[]> values = rows.byRow();
    for (Object[] row : values) { // H2 would copy an array, and keep it with the cached statement.
      Arrays.setAll(
          row,
          i ->
              row[i] instanceof byte[] bytes && bytes.length > STREAMED_BYTES
                  ? new ByteArrayInputStream(bytes)
                  : row[i]);
    }
    jdbc.batchUpdate(
        (replace ? "MERGE" : "INSERT")
            + " INTO "
            + table
            + " (topic_id, "
            + rows.names()
            + ") VALUES ("
            + topic
            + ", "
            + rows.each(column -> "?")
            + ")",
        values);
  }

  @Override
  public int updateEach(
      JdbcTemplate jdbc, String sql, Collection<String> keys, Object... arguments) {
    List<Object[]> rows =
        keys.stream()
            .map(key -> Stream.concat(Stream.of(arguments), Stream.of(key)).toArray())
            .toList();
    return IntStream.of(jdbc.batchUpdate(sql + " = ?", rows)).sum();
  }
}
