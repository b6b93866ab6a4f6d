package io.baton.ledger;

import com.zaxxer.hikari.HikariDataSource;
import io.baton.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * The connection on which a node renews its leases. It is in no pool: a pool backs off for seconds
 * after an outage, and a node that came back that much later than the others would look dead to
 * them.
 */
final class LeaseConnection extends SingleConnectionDataSource {
  /** MySQL ends a session that is idle for half a lease, which can be as little as a second. */
  private static final Duration TRUSTED_IDLE = Duration.ofMillis(900);

  private final String setup;
  private final @Nullable String schema;
  private Deadline trusted = Deadline.now();

  LeaseConnection(HikariDataSource like, Map<String, String> timeouts, String setup) {
    super(like.getJdbcUrl(), like.getUsername(), like.getPassword(), true);
    Properties properties = (Properties) like.getDataSourceProperties().clone();
    properties.putAll(timeouts);
    setConnectionProperties(properties);
    this.setup = setup;
    this.schema = like.getSchema();
  }

  @Override
  protected void prepareConnection(Connection connection) throws SQLException {
    // Or MySQL would have a renewal lock the other members' rows that it passes over.
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    if (schema != null) {
      connection.setSchema(schema);
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute(setup);
    }
  }

  /** Has the next use connect afresh, if the server may have closed the connection in a pause. */
  synchronized void dropIfIdle() {
    if (trusted.passed()) {
      resetConnection();
    }
  }

  /** After a failure, the next use connects afresh. */
  synchronized <T> T use(Supplier<T> work) {
    try {
      T result = work.get();
      trusted = Deadline.in(TRUSTED_IDLE);
      return result;
    } catch (RuntimeException e) {
      resetConnection();
      throw e;
    }
  }
}
