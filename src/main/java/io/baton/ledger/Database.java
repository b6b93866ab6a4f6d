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
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;

/** The ledger's database: its pools, its migrations, and whether it is there. */
public final class Database implements AutoCloseable {
  private static final int POOL_PER_TOPIC = 5;
  private static final int MAX_POOL = 20;

  private final String process = UUID.randomUUID().toString();
  private final Outage outage = new Outage("database");
  private final Dialect dialect;
  private final HikariDataSource handlers;
  private final HikariDataSource engine;
  private final Duration lease;
  private final List<LeaseConnection> leases = new CopyOnWriteArrayList<>();
  private boolean migrated;

  /**
   * Connects to nothing yet.
   *
   * @param handlers the user's pool, not yet started. Baton's own pools copy its settings, and
   *     stand apart so that no handler can starve them.
   */
  public Database(HikariDataSource handlers, Duration lease, int topics) {
    this.dialect = Dialect.of(handlers.getJdbcUrl());
    this.handlers = handlers;
    if (handlers.getExceptionOverrideClassName() == null) {
      handlers.setExceptionOverride(new ConnectionEviction(this::dropConnections));
    }
    Duration patience = Duration.ofSeconds(Math.max(10, lease.toSeconds()));
    engine =
        pool("ledger", Math.min(MAX_POOL, POOL_PER_TOPIC * Math.max(1, topics)), lease, patience);
    this.lease = lease;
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
    pool.setConnectionInitSql(sessionSetup(lease));
    return pool;
  }

  private String sessionSetup(Duration lease) {
    String users = handlers.getConnectionInitSql();
    return (users == null ? "" : users + "; ") + dialect.sessionSetup(process, lease);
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
      Ledger.requireDrained(id -> new Sql(engine, dialect, id), topic, strategy);
      LeaseConnection own =
          new LeaseConnection(
              handlers, dialect.timeouts(Duration.ofSeconds(2)), sessionSetup(lease));
      Ledger ledger = Ledger.open(id -> new Sql(engine, dialect, id), own, this, name, strategy);
      leases.add(own);
      return ledger;
    } catch (SQLException e) {
      throw refusalOr(new IllegalStateException(e));
    } catch (RuntimeException e) {
      throw refusalOr(e);
    }
  }

  private RuntimeException refusalOr(RuntimeException error) {
    if (error instanceof FlywayValidateException) {
      return new Refusal(
          "The ledger's tables do not match this Baton: " + Text.cause(error),
          "Check the table baton_schema_history.",
          error);
    }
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
            pool("migration", 3, Duration.ofMinutes(10), Duration.ofMinutes(10));
        Connection lock = pool.getConnection()) {
      dialect.prepareMigration(lock);
      Flyway.configure()
          .dataSource(pool)
          .locations("classpath:baton/ledger/" + dialect.name())
          .table("baton_schema_history")
          .baselineOnMigrate(true) // The user's tables may be there already.
          .baselineVersion("0")
          .load()
          .migrate();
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
    leases.forEach(LeaseConnection::destroy);
    engine.close();
    handlers.close();
  }

  /** The pool of the user's routes. */
  public DataSource handlerPool() {
    return handlers;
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
