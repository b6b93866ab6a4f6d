package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.dialect.Dialect;
import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import java.io.ByteArrayInputStream;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.support.SqlBinaryValue;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.StringUtils;

/**
 * One topic's access to one pool. In a statement, $topic is the topic's id, $now is the clock, and
 * $waiting and $early are the codes of those {@link MessageState}s.
 */
final class Sql {
  private final JdbcTemplate jdbc;
  private final TransactionOperations transactions;
  private final Dialect dialect;
  private final int topic;
  private final Map<String, String> expanded = new ConcurrentHashMap<>();

  Sql(DataSource pool, Dialect dialect, int topic) {
    this(pool, new TransactionTemplate(new JdbcTransactionManager(pool)), dialect, topic);
  }

  private Sql(DataSource pool, TransactionOperations transactions, Dialect dialect, int topic) {
    this.jdbc = new JdbcTemplate(pool);
    this.transactions = transactions;
    this.dialect = dialect;
    this.topic = topic;
  }

  Sql on(DataSource pool) {
    return new Sql(pool, dialect, topic);
  }

  /**
   * For work within a transaction that another manager has open on this pool. A manager of Baton's
   * would not see one of JPA's, and would commit it halfway.
   */
  Sql within(DataSource pool) {
    return new Sql(pool, TransactionOperations.withoutTransaction(), dialect, topic);
  }

  /** Commits the work, or joins the transaction that this thread has open on the same pool. */
  <T> T transaction(Supplier<T> work) {
    try {
      return requireNonNull(transactions.execute(status -> work.get()));
    } catch (TransactionException e) { // So that callers have one kind of exception to catch.
      throw new RecoverableDataAccessException("A transaction of the ledger failed", e);
    }
  }

  int update(String sql, @Nullable Object... arguments) {
    return jdbc.update(expand(sql), arguments);
  }

  <T> List<T> query(String sql, RowMapper<T> mapper, Object... arguments) {
    return jdbc.query(expand(sql), mapper, arguments);
  }

  /** For a statement about several topics, whose ids take the place of $topics. */
  int updateAll(String sql, List<Integer> topics, Object... arguments) {
    return jdbc.update(forAll(sql, topics), arguments);
  }

  void queryAll(String sql, List<Integer> topics, RowCallbackHandler eachRow) {
    jdbc.query(forAll(sql, topics), statement -> {}, eachRow);
  }

  private String forAll(String sql, List<Integer> topics) {
    return fillIn(sql.replace("$topics", StringUtils.collectionToCommaDelimitedString(topics)));
  }

  int topic() {
    return topic;
  }

  Optional<Dialect.Snapshot> oldestSnapshot() {
    return dialect.oldestSnapshot(jdbc);
  }

  <T> Optional<T> first(String sql, RowMapper<T> mapper, Object... arguments) {
    return query(sql, mapper, arguments).stream().findFirst();
  }

  long number(String sql, Object... arguments) {
    return first(sql, (row, i) -> row.getLong(1), arguments).orElse(0L);
  }

  <T> List<T> lookUp(
      String columns, String table, String condition, Rows keys, RowMapper<T> mapper) {
    return keys.isEmpty()
        ? List.of()
        : dialect.lookUp(
            jdbc,
            expand(columns),
            table,
            expand("t.topic_id = $topic AND " + condition),
            keys,
            mapper);
  }

  /** A look-up of rows that differ in the first column selected, by that column's text. */
  <T> Map<String, T> lookUpMap(
      String columns, String table, String condition, Rows keys, RowMapper<T> mapper) {
    Map<String, T> found = new HashMap<>();
    lookUp(
            columns,
            table,
            condition,
            keys,
            (row, i) -> Map.entry(row.getString(1), requireNonNull(mapper.mapRow(row, i))))
        .forEach(row -> found.put(row.getKey(), row.getValue()));
    return found;
  }

  /** Looks these batches up in baton_batch, named t. The first column selected is the batch. */
  <T> List<T> readTails(String columns, Collection<String> batches, RowMapper<T> mapper) {
    return dialect.readTails(
        jdbc, topic, columns, new Rows().text("batch", batches, batch -> batch), mapper);
  }

  void replaceTails(Rows rows) {
    if (!rows.isEmpty()) {
      dialect.replaceTails(jdbc, topic, rows);
    }
  }

  /** One column of a table that has a row for each batch. */
  Map<String, Long> numbers(String table, String column, Collection<String> batches) {
    return lookUpMap(
        "t.batch, t." + column,
        table,
        "t.batch = k",
        Rows.keys(batches),
        (row, i) -> row.getLong(2));
  }

  /** Adds the time if the database is embedded, where its own default would cost a tenth more. */
  Rows stamped(String column, Rows rows) {
    long now = System.currentTimeMillis();
    return dialect.isEmbedded()
        ? rows.number(column, Collections.nCopies(rows.size(), now), time -> time)
        : rows;
  }

  /** Gives a table that has one row for each topic this topic's, unless it is there. */
  void addTopicRow(String table) {
    try {
      if (number("SELECT topic_id FROM " + table + " WHERE topic_id = $topic") == 0) {
        update("INSERT INTO " + table + " (topic_id) VALUES ($topic)");
      }
    } catch (DuplicateKeyException e) {
      LoggerFactory.getLogger(Sql.class).debug("Another node added the row first", e);
    }
  }

  void insert(String table, Rows rows) {
    if (!rows.isEmpty()) {
      dialect.insert(jdbc, table, topic, rows, false);
    }
  }

  void replace(String table, Rows rows) {
    if (!rows.isEmpty()) {
      dialect.insert(jdbc, table, topic, rows, true);
    }
  }

  /** Like {@link #replace}, but inserts the rows that are known to be new, which costs half. */
  <T> void save(
      String table, Collection<T> items, Predicate<T> exists, Function<List<T>, Rows> rows) {
    replace(table, rows.apply(items.stream().filter(exists).toList()));
    insert(table, rows.apply(items.stream().filter(exists.negate()).toList()));
  }

  /** A look-up's condition for the first message t of the batch k in baton_waiting. */
  String firstOfBatch(MessageState state) {
    return "t.state = " + state.code() + " AND t.batch = k" + dialect.first(state);
  }

  int updateEach(String sql, Collection<String> keys, Object... arguments) {
    return keys.isEmpty() ? 0 : dialect.updateEach(jdbc, expand(sql), keys, arguments);
  }

  void insertSelected(String sql, List<Object[]> rows) {
    dialect.insertSelected(jdbc, expand(sql), rows);
  }

  /** Returns the rows changed. A driver that does not tell is taken to mean one each. */
  int batch(String sql, List<Object[]> rows) {
    if (rows.size() <= 1) {
      return rows.isEmpty() ? 0 : update(sql, rows.get(0));
    }
    return IntStream.of(jdbc.batchUpdate(expand(sql), rows))
        .map(count -> count < 0 ? 1 : count)
        .sum();
  }

  OptionalInt finishAtOnce(Member member, int slot, List<StoredMessage> messages, boolean archive) {
    return dialect.finishAtOnce(
        jdbc,
        this::expand,
        member,
        slot,
        messages,
        () -> Finishes.rows(messages, member.nodeId(), member.nodeIp()),
        archive);
  }

  List<String> waitingBatches(String after, int limit) {
    return jdbc.queryForList(fillIn(dialect.waitingBatches(limit)), String.class, after);
  }

  void compact() {
    dialect.compact(jdbc);
  }

  /** A body as an argument. H2 would copy an array, and keep it with the statement. */
  static Object streamed(byte[] body) {
    return new SqlBinaryValue(new ByteArrayInputStream(body), body.length);
  }

  boolean goesOnAfterRollback() {
    return dialect.goesOnAfterRollback();
  }

  long maxBodyBytes() {
    return dialect.maxBodyBytes(jdbc);
  }

  void endSessions(String process) {
    dialect.endSessions(jdbc, process);
  }

  private String expand(String sql) {
    return expanded.computeIfAbsent(sql, this::fillIn);
  }

  private String fillIn(String sql) {
    return sql.replace("$topic", Integer.toString(topic))
        .replace("$now", dialect.now())
        .replace("$waiting", Integer.toString(MessageState.WAITING.code()))
        .replace("$early", Integer.toString(MessageState.EARLY.code()));
  }
}
