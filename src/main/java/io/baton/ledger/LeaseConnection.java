package io.baton.ledger;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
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
  private final String setup;
  private final @Nullable String schema;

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

  /** After a failure, the next use connects afresh. */
  synchronized <T> T use(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      resetConnection();
      throw e;
    }
  }
}
