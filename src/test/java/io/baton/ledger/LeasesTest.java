package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.baton.demo.Database;
import io.baton.ledger.dialect.Dialect;
import io.baton.rig.Pools;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.datasource.ConnectionProxy;

class LeasesTest extends LedgerFixture {
  @TempDir Path folder;

  @Override
  Database create() {
    return new Database("jdbc:h2:" + folder.resolve("ledger"), "sa", "");
  }

  @Test
  void aNewLeaderReadsItsRollAlthoughTheIdleConnectionWasClosed() throws SQLException {
    store(arrival("m1", "a"));
    try (HikariDataSource like = Pools.of(server);
        LeaseConnection connection = new LeaseConnection(like, Map.of(), "SELECT 1")) {
      Leases leases = new Leases(new Sql(connection, Dialect.of(server.url()), 0), connection);
      ((ConnectionProxy) connection.getConnection()).getTargetConnection().close();

      assertThat(leases.recentRoll(ledger).group()).isEqualTo(1);
    }
  }
}
