package io.baton.ledger;

import com.zaxxer.hikari.HikariDataSource;
import io.baton.support.Causes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * An application's pool to the ledger's database. It has no {@link ConnectionEviction}, so after a
 * switchover it stays with the old primary, although Baton's own pools have found the new one.
 */
final class ApplicationPool {
  /** How long calls may still fail on the connections that they held at an eviction. */
  private static final Duration AFTERMATH = Duration.ofMinutes(1);

  private final DataSource source;
  private final HikariDataSource hikari;
  private volatile long aftermathEnd = System.nanoTime();

  /**
   * @param hikari the pool itself, or else one that has not started
   */
  ApplicationPool(DataSource source, HikariDataSource hikari) {
    this.source = source;
    this.hikari = hikari;
  }

  DataSource source() {
    return source;
  }

  /** A read-only transaction of the handler's own gives the same error, so the pool is tried. */
  void markIfDemoted(Throwable error) {
    Causes.find(error, SQLException.class)
        .filter(ConnectionEviction::saysReadOnly)
        .filter(sql -> evictIfReadOnly() || System.nanoTime() - aftermathEnd < 0)
        .ifPresent(ConnectionEviction::markAsReadOnly);
  }

  private boolean evictIfReadOnly() {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      statement.executeUpdate("UPDATE baton_topic SET name = name WHERE 1 = 0");
      return false;
    } catch (SQLException e) {
      aftermathEnd = System.nanoTime() + AFTERMATH.toNanos();
      if (hikari.isRunning()) {
        hikari.getHikariPoolMXBean().softEvictConnections();
      }
      return true; // Also if the server has gone meanwhile.
    }
  }
}
