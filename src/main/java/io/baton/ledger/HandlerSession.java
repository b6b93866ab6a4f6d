package io.baton.ledger;

import io.baton.ledger.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.ForkJoinPool;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The connection of the transaction that a transactional handler has open on this thread. */
public final class HandlerSession {
  private final DataSource pool;
  private final @Nullable ApplicationPool applications;
  private final Dialect.Mark mark;

  /**
   * @param applications if the pool is an application's, whose sessions have the mark of Baton's
   *     only during a transaction
   */
  HandlerSession(DataSource pool, @Nullable ApplicationPool applications, Dialect.Mark mark) {
    this.applications = applications;
    this.pool = pool;
    this.mark = mark;
  }

  /** Lets other nodes end the session if this one freezes, for as long as the transaction lasts. */
  public void begin() {
    if (!TransactionSynchronizationManager.hasResource(pool)) {
      throw new IllegalStateException(
          "The transaction manager does not share its connection to the ledger's database with JDBC");
    }
    if (applications != null) {
      Connection connection = DataSourceUtils.getConnection(pool);
      try {
        TransactionSynchronizationManager.registerSynchronization(
            new Restoring(connection, connection.getNetworkTimeout(), mark.remove()));
        execute(connection, mark.set());
      } catch (SQLException e) {
        throw new CannotCreateTransactionException("A handler's transaction did not begin", e);
      } finally {
        DataSourceUtils.releaseConnection(connection, pool);
      }
    }
  }

  /** Lets {@link SqlErrors#isDemoted} judge a handler's error, once its transaction has ended. */
  public void examine(Throwable error) {
    if (applications != null) {
      applications.markIfDemoted(error);
    }
  }

  /** Bounds each wait for the server, for the rest of the transaction. */
  public void limitSilence(Duration limit) {
    new JdbcTemplate(pool)
        .execute(
            (ConnectionCallback<Boolean>)
                connection -> {
                  connection.setNetworkTimeout(Runnable::run, (int) limit.toMillis());
                  return true;
                });
  }

  /** Has the statements that begin from now on cancelled after this time, in whole seconds. */
  public void limitStatements(Duration limit) {
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      if (resource instanceof ResourceHolderSupport holder) {
        holder.setTimeoutInMillis(limit.toMillis());
      }
    }
  }

  /**
   * Returns what another thread can run to break the connection, unless the transaction is over.
   */
  public Runnable aborter() {
    Connection connection = DataSourceUtils.getConnection(pool);
    DataSourceUtils.releaseConnection(connection, pool); // The transaction keeps it open.
    Aborter aborter = new Aborter(connection);
    TransactionSynchronizationManager.registerSynchronization(aborter);
    return aborter;
  }

  private static final class Aborter implements TransactionSynchronization, Runnable {
    private @Nullable Connection connection;

    Aborter(Connection connection) {
      this.connection = connection;
    }

    @Override
    public synchronized void afterCompletion(int status) {
      connection = null;
    }

    @Override
    public synchronized void run() {
      try {
        if (connection != null) {
          connection.abort(ForkJoinPool.commonPool());
        }
      } catch (SQLException e) {
        LoggerFactory.getLogger(HandlerSession.class).debug("The connection has broken", e);
      }
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    if (!sql.isEmpty()) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }
  }

  /** Leaves the application's connection as it was. */
  private record Restoring(Connection connection, int timeout, String unmark)
      implements TransactionSynchronization {
    @Override
    public void afterCompletion(int status) {
      try {
        execute(connection, unmark);
        connection.setNetworkTimeout(Runnable::run, timeout);
      } catch (SQLException e) {
        LoggerFactory.getLogger(HandlerSession.class).debug("The connection has broken", e);
      }
    }
  }
}
