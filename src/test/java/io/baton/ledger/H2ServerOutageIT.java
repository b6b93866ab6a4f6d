package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.baton.rig.Pools;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A pool that kept H2's broken connections would fail for as long as it was asked often. */
class H2ServerOutageIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void theLedgerWorksAgainAfterItsLinkWasCut() {
    io.baton.demo.Database server = rig.h2Server();
    int port = URI.create(server.url().substring("jdbc:h2:".length()).split(";")[0]).getPort();
    TcpProxy link = rig.scope().open(() -> new TcpProxy(port));
    HikariDataSource pool = Pools.of(server);
    pool.setJdbcUrl(server.url().replace(":" + port, ":" + link.port()));
    try (Database database = new Database(pool, Duration.ofSeconds(10), 1)) {
      Reports reports = database.open("orders", "claim", null).reports();

      link.cut();
      assertThatThrownBy(reports::counts).matches(SqlErrors::isConnectionLost);
      link.heal();

      Rig.await("an answer").ignoreExceptions().until(() -> reports.counts().waiting() == 0);
    }
  }
}
