package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Database;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.rig.MariaDb;
import io.baton.rig.Rig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("all")
class MariaDbLedgerIT extends LedgerContract {
  @Override
  Database create() {
    return MariaDb.freshDatabase();
  }

  /** Otherwise exact keys would be the server's doing, and not the ledger's. */
  @Test
  void theServersOwnCollationIgnoresCase() {
    server.execute("CREATE TABLE words (word varchar(2))");
    server.execute("INSERT INTO words VALUES ('ab')");

    assertThat(server.number("SELECT count(*) FROM words WHERE word = 'AB'")).isOne();
  }

  /** Each zero byte is escaped on the wire. */
  @Test
  void theLargestBodyFitsEvenIfEscapingDoublesIt() {
    byte[] body = new byte[Math.toIntExact(ledger.arrivals().maxBodyBytes())];

    store(
        new Arrivals.Arrival(
            new Ids("1", "a"), Payload.of(new Envelope(new BasicProperties(), body)), false, null));

    assertThat(ledger.backlog().payloads(List.of(stored("1"))).get("1").body()).isEqualTo(body);
  }

  @Test
  void anExpelledNodesSessionsEndAndNoOthers() throws SQLException {
    var frozen = node();
    ledger.roster().join("frozen", "10.0.0.2", frozen.process());
    Connection held = frozen.handlerPool().getConnection(); // Both close with their pools.
    Connection other = node().handlerPool().getConnection();
    assertThat(held.isValid(5)).isTrue();

    ledger.roster().endSessions(ledger.roster().roll().leases().get(0));

    Rig.await("the session ended").until(() -> !held.isValid(5));
    assertThat(other.isValid(5)).isTrue();
  }
}
