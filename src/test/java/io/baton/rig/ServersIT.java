package io.baton.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.demo.Broker;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A fault test proves nothing unless its server really dies, and really comes back as it was. */
@Tag("all")
@Tag("long")
class ServersIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void killedBrokerComesBackWithItsMessages() {
    Broker broker = rig.privateBroker();
    broker.withChannel(
        channel -> {
          channel.exchangeDeclare(rig.topic(), "fanout", true);
          channel.queueDeclare("kept", true, false, false, Map.of());
          return channel.queueBind("kept", rig.topic(), "");
        });
    rig.producer().publish(Sent.orders(2, 1, 5));

    broker.kill();
    assertThatThrownBy(broker::connect).hasMessageContaining("Cannot connect");
    broker.start();

    rig.producer().publish(Sent.orders(2, 6, 10));
    Rig.await("both halves in the queue").until(() -> broker.readyMessages("kept") == 20);
  }

  @Test
  void killedPostgresComesBackWithItsRows() {
    Postgres server = rig.privatePostgres();
    Database database = server.createDatabase();
    database.execute("CREATE TABLE kept AS SELECT 42 AS answer");

    server.kill();
    assertThatThrownBy(database::connect).hasMessageContaining("refused");
    server.start();

    assertThat(database.number("SELECT answer FROM kept")).isEqualTo(42);
  }

  @Test
  void everyDatabaseStartsEmpty() {
    String tables =
        "SELECT count(*) FROM information_schema.tables WHERE lower(table_name) = 'mine'";
    for (Database database :
        new Database[] {
          rig.postgres(), Postgres.freshDatabase(), rig.h2Server(), rig.h2Server(), rig.h2File()
        }) {
      assertThat(database.number(tables)).isZero();
      database.execute("CREATE TABLE mine (id int)");
      assertThat(database.number(tables)).isOne();
    }
  }
}
