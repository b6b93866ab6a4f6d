package io.baton.ledger.dialect;

import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import io.baton.support.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;

/** What differs between databases: clocks, locks, and how one statement takes many rows. */
public interface Dialect {
  /** A look-up with such a condition can take its keys as one list. */
  Pattern BY_EQUAL_KEY = Pattern.compile("[^(]* = k");

  /** Copies rows of baton_waiting, given the state, the clock and their source. It takes a node. */
  String ARCHIVE =
      "INSERT INTO baton_archive (topic_id, batch, pos, group_no, msg_id, attempts, last_error, stored_at,"
          + " bytes, properties, body, origin, state, finished_at, node_id, node_ip)"
          + " SELECT topic_id, batch, pos, group_no, msg_id, attempts, last_error, stored_at,"
          + " bytes, properties, body, COALESCE(origin, pos), %s, %s, ?, ? FROM %s";

  static Dialect of(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      return new PostgresDialect();
    }
    if (url.startsWith("jdbc:h2:")) {
      return new H2Dialect(url);
    }
    if (url.startsWith("jdbc:mariadb:") || url.startsWith("jdbc:mysql:")) {
      return new MySqlDialect();
    }
    throw new Refusal(
        "spring.datasource.url names a database that cannot hold the ledger.",
        "Use a URL that begins with jdbc:h2:, jdbc:postgresql:, jdbc:mysql: or jdbc:mariadb:.");
  }

  /** Whether the database runs in this process, so that no other node can share it. */
  default boolean isEmbedded() {
    return false;
  }

  /** Whether statements still succeed after a deadlock has rolled their transaction back. */
  default boolean goesOnAfterRollback() {
    return true;
  }

  /** The largest body that one statement can carry. */
  default long maxBodyBytes(JdbcTemplate jdbc) {
    return Long.MAX_VALUE;
  }

  /** Frees some of the space that old rows take, where the database does not by itself. */
  default void compact(JdbcTemplate jdbc) {}

  /** The folder of its migrations. */
  String name();

  /** An expression for the database's clock, in milliseconds. */
  String now();

  /** Driver properties that bound the wait for a silent server. */
  Map<String, String> timeouts(Duration limit);

  /** Sets up a session of Baton's own, so that a frozen node's locks fall within its lease. */
  String sessionSetup(String process, Duration lease);

  /**
   * What to append to that, so that the server ends a statement which nobody waits for any more.
   */
  String statementLimit(Duration limit);

  /**
   * What keeps the database from removing the rows of finished messages.
   *
   * @param horizon stays the same for as long as the snapshot lasts
   */
  record Snapshot(String horizon, String holder) {}

  /** Empty if there is none, or if the database does not tell an ordinary user. */
  default Optional<Snapshot> oldestSnapshot(JdbcTemplate jdbc) {
    return Optional.empty();
  }

  /** Driver properties for the handlers' connections. */
  default Map<String, String> handlerProperties(String process) {
    return Map.of();
  }

  /** The statements that make a session count as a process's own for one transaction, or none. */
  record Mark(String set, String remove) {}

  default Mark mark(String process) {
    return new Mark("", "");
  }

  /** Ends the sessions of a process that is being expelled, where the database allows it. */
  default void endSessions(JdbcTemplate jdbc, String process) {}

  /** Checks the database, and keeps other nodes from migrating until the connection closes. */
  void prepareMigration(Connection connection) throws SQLException;

  /** Whether waiting cannot mend the error: a wrong password, a missing database or right. */
  boolean isRefusal(SQLException error);

  /**
   * Selects, for each row of keys, the rows of {@code table} (named t) that meet the condition,
   * always by looking up each key. The first column selected must never be null.
   */
  <T> List<T> lookUp(
      JdbcTemplate jdbc,
      String columns,
      String table,
      String condition,
      Rows keys,
      RowMapper<T> mapper);

  /**
   * Inserts the rows. With {@code replace}, a row with the same topic and first column gives way.
   */
  void insert(JdbcTemplate jdbc, String table, int topic, Rows rows, boolean replace);

  /**
   * Reads from baton_batch, named t. The one column of the keys, and the first one selected, is the
   * batch.
   */
  default <T> List<T> readTails(
      JdbcTemplate jdbc, int topic, String columns, Rows batches, RowMapper<T> mapper) {
    String condition = "t.topic_id = " + topic + " AND t.batch = k";
    return batches.isEmpty()
        ? List.of()
        : lookUp(jdbc, columns, "baton_batch", condition, batches.keys(), mapper);
  }

  /** Replaces rows of baton_batch that are known to be there. */
  default void replaceTails(JdbcTemplate jdbc, int topic, Rows rows) {
    insert(jdbc, "baton_batch", topic, rows, true);
  }

  /** Runs an INSERT with a SELECT once for each row of arguments. */
  default void insertSelected(JdbcTemplate jdbc, String sql, List<Object[]> rows) {
    jdbc.batchUpdate(sql, rows);
  }

  /** Runs a statement that ends in a column's name for all these values of that column. */
  int updateEach(JdbcTemplate jdbc, String sql, Collection<String> keys, Object... arguments);

  /** Narrows a look-up of a batch's messages in this state to the first. */
  default String first(MessageState state) {
    return " AND t.pos = (SELECT h.pos FROM baton_waiting h WHERE h.topic_id = $topic AND h.state = "
        + state.code()
        + " AND h.batch = k ORDER BY h.topic_id, h.state, h.batch, h.pos LIMIT 1)";
  }

  /** A query for the first batches with waiting messages, in order, after the one parameter. */
  default String waitingBatches(int limit) {
    return "SELECT batch FROM baton_waiting WHERE topic_id = $topic"
        + " AND state = $waiting AND batch > ? GROUP BY topic_id, state, batch"
        + " ORDER BY topic_id, state, batch LIMIT "
        + limit;
  }

  /**
   * Records the messages as handled in one round trip, and returns how many were still waiting.
   * Empty if the database cannot.
   *
   * @param log their rows for baton_finish
   */
  default OptionalInt finishAtOnce(
      JdbcTemplate jdbc,
      UnaryOperator<String> expand,
      Member member,
      int slot,
      List<StoredMessage> messages,
      Supplier<Rows> log,
      boolean archive) {
    return OptionalInt.empty();
  }
}
