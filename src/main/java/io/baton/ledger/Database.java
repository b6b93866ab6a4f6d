package io.baton.ledger;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.baton.ledger.dialect.Dialect;
import io.baton.support.Outage;
import io.baton.support.Refusal;
import io.baton.support.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;

/** The ledger's database: its pools, its migrations, and whether it is there. */
public final class Database implements AutoCloseable {
  private static final int POOL_PER_TOPIC = 5;

  /** With the leases' connection and the handlers' usual ten, a node has 25 sessions at most. */
  private static final int MAX_POOL = 14;

  private static final Duration LEASE_PATIENCE = Duration.ofSeconds(2);

  private final String process = UUID.randomUUID().toString();
  private final Outage outage = new Outage("database");
  private final Dialect dialect;
  private final HikariDataSource handlers;
  private final @Nullable ApplicationPool applications;
  private final HikariDataSource engine;
  private final LeaseConnection leaseConnection;
  private final Leases leases;
  private final List<Ledger> opened = new CopyOnWriteArrayList<>();
  private volatile boolean migrated;

  /**
   * Connects to nothing yet.
   *
   * @param handlers the user's pool, not yet started. Baton's own pools copy its settings, and
   *     stand apart so that no handler can starve them.
   */
  public Database(HikariDataSource handlers, Duration lease, int topics) {
    this(handlers, null, lease, topics);
  }

  /**
   * For a ledger in an application's database. Its pool serves the handlers, and is neither changed
   * nor closed.
   *
   * @param settings that pool, or another with its address
   */
  public static Database beside(
      DataSource applications, HikariDataSource settings, Duration lease, int topics) {
    HikariDataSource copy = new HikariDataSource();
    settings.copyStateTo(copy);
    ownProperties(copy);
    copy.setMetricsTrackerFactory(null);
    copy.setMetricRegistry(null);
    copy.setHealthCheckRegistry(null);
    copy.setRegisterMbeans(false);
    copy.setLeakDetectionThreshold(0);
    return new Database(copy, new ApplicationPool(applications, settings), lease, topics);
  }

  private Database(
      HikariDataSource handlers,
      @Nullable ApplicationPool applications,
      Duration lease,
      int topics) {
    this.applications = applications;
    this.dialect = Dialect.of(handlers.getJdbcUrl());
    this.handlers = handlers;
    if (handlers.getExceptionOverrideClassName() == null) {
      handlers.setExceptionOverride(new ConnectionEviction(this::dropConnections));
    }
    Duration patience = Duration.ofSeconds(Math.max(10, lease.toSeconds()));
    engine =
        pool("ledger", Math.min(MAX_POOL, POOL_PER_TOPIC * Math.max(1, topics)), lease, patience);
    leaseConnection =
        new LeaseConnection(
            handlers, dialect.timeouts(LEASE_PATIENCE), sessionSetup(lease, LEASE_PATIENCE));
    leases = new Leases(new Sql(leaseConnection, dialect, 0), leaseConnection);
    dialect.handlerProperties(process).forEach(handlers.getDataSourceProperties()::putIfAbsent);
  }

  private void dropConnections() {
    Stream.of(engine, handlers)
        .map(HikariDataSource::getHikariPoolMXBean)
        .filter(Objects::nonNull)
        .forEach(HikariPoolMXBean::softEvictConnections);
  }

  private HikariDataSource pool(String name, int size, Duration lease, Duration patience) {
    HikariDataSource pool = new HikariDataSource();
    handlers.copyStateTo(pool);
    ownProperties(pool).putAll(dialect.timeouts(patience));
    pool.setPoolName("baton-" + name);
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    pool.setAutoCommit(true);
    pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    pool.setInitializationFailTimeout(-1);
    pool.setConnectionTimeout(2000);
    pool.setValidationTimeout(1000);
    pool.setConnectionInitSql(sessionSetup(lease, patience));
    return pool;
  }

  /** The server gives a statement up before the client does, which may then send it again. */
  private String sessionSetup(Duration lease, Duration patience) {
    String users = handlers.getConnectionInitSql();
    return (users == null ? "" : users + "; ")
        + dialect.sessionSetup(process, lease)
        + dialect.statementLimit(patience.multipliedBy(9).dividedBy(10));
  }

  /** Hikari's copy shares the original's properties, and has no setter that replaces them. */
  private static Properties ownProperties(HikariDataSource pool) {
    Properties copy = (Properties) pool.getDataSourceProperties().clone();
    new DirectFieldAccessor(pool).setPropertyValue("dataSourceProperties", copy);
    return copy;
  }

  /**
   * Migrates the tables if need be, and opens a topic's part of them.
   *
   * @param owner for a ledger that this node must have to itself, in a database that others share
   * @throws Refusal if waiting will not help; any other exception is an outage
   */
  public Ledger open(String topic, String strategy, @Nullable String owner) {
    try {
      migrate();
      String name = owner == null || dialect.isEmbedded() ? topic : topic + "@" + owner;
      Ledger.requireDrained(this::sql, topic, strategy);
      Ledger ledger = Ledger.open(this::sql, leaseConnection, this, name, strategy);
      opened.add(ledger);
      return ledger;
    } catch (SQLException e) {
      throw refusalOr(new IllegalStateException(e));
    } catch (RuntimeException e) {
      throw refusalOr(e);
    }
  }

  private Sql sql(int topic) {
    return new Sql(engine, dialect, topic);
  }

  /** Whether a topic has been opened, so that the tables are there. */
  public boolean isOpen() {
    return migrated;
  }

  /** The part of a topic that this node does not run. */
  public Optional<Ledger> find(String name) {
    return Ledger.find(this::sql, leaseConnection, this, name);
  }

  /** The names under which the ledger keeps topics, whichever nodes run them. */
  public List<String> names() {
    return sql(0).query("SELECT name FROM baton_topic ORDER BY name", (row, i) -> row.getString(1));
  }

  public Leases leases() {
    return leases;
  }

  /** Counts the topics that are open now and later, and reuses each answer for this long. */
  public Census census(Duration reuse) {
    return new Census(sql(0), opened, reuse);
  }

  public Optional<Dialect.Snapshot> oldestSnapshot() {
    return sql(0).oldestSnapshot();
  }

  private RuntimeException refusalOr(RuntimeException error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof SQLException sql && dialect.isRefusal(sql)) {
        return new Refusal(
            "The database refuses Baton: " + Text.cause(new SQLException(sql.getMessage())),
            "Check spring.datasource.url, .username and .password, and that this user may create tables."
                + " An H2 file serves one process: several nodes need a database server.",
            error);
      }
    }
    return error;
  }

  private synchronized void migrate() throws SQLException {
    if (migrated) {
      return;
    }
    engine.getConnection().close(); // Fails quickly if the database is away.
    // A pool of its own, since a migration may take long and closing it drops the lock.
    try (HikariDataSource pool =
            pool("migration", 2, Duration.ofMinutes(10), Duration.ofMinutes(10));
        Connection lock = pool.getConnection();
        Connection work = pool.getConnection()) {
      dialect.prepareMigration(lock);
      new Migrations(work).run(dialect.name());
    }
    migrated = true;
  }

  /** Tells this process from every other, earlier ones with the same node id included. */
  public String process() {
    return process;
  }

  public Outage outage() {
    return outage;
  }

  @Override
  public void close() {
    leaseConnection.destroy();
    engine.close();
    handlers.close();
  }

  /** The pool of the user's routes. */
  public DataSource handlerPool() {
    return applications == null ? handlers : applications.source();
  }

  HandlerSession handlerSession() {
    return new HandlerSession(handlerPool(), applications, dialect.mark(process));
  }

  /**
   * The URL to connect to. Refuses one before a missing driver can make it an obscure error. The
   * MariaDB driver serves MySQL too.
   */
  public static String supportedUrl(String url) {
    Dialect.of(url);
    return url.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
  }
}
