package io.baton.bench;

import io.baton.demo.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Looks ten times a second at what Baton's sessions run, and prints the commonest when it closes.
 */
final class StatementSampler implements AutoCloseable {
  private final Map<String, Integer> seen = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final java.sql.Connection connection;

  StatementSampler(Database ledger) throws SQLException {
    connection = ledger.connect();
    timer.scheduleWithFixedDelay(this::look, 0, 100, TimeUnit.MILLISECONDS);
  }

  private void look() {
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT left(regexp_replace(query, '\\s+', ' ', 'g'), 90) FROM pg_stat_activity"
                    + " WHERE application_name LIKE 'baton %' AND state = 'active'")) {
      while (rows.next()) {
        seen.merge(rows.getString(1), 1, Integer::sum);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() throws SQLException {
    timer.shutdownNow();
    connection.close();
    seen.entrySet().stream()
        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
        .limit(6)
        .forEach(
            each -> System.out.printf("  Seen %d times: %s%n", each.getValue(), each.getKey()));
  }
}
