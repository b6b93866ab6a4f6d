package io.baton.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.rig.Postgres;
import io.baton.rig.Rig;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.postgresql.PGConnection;

/** Real changes of a PostgreSQL table. A second slot yields them again, as a restart would. */
record DebeziumCheck(ProducerProcess reader, Path output) {
  private static final List<String> SLOTS = List.of("sent", "resent");
  private static final int CHANGES = 10;

  /** Changes the table, and leaves Debezium reading the changes. */
  static DebeziumCheck begin(Rig rig) throws Exception {
    Postgres server = rig.privatePostgres();
    Database shop = server.createDatabase();
    shop.execute("ALTER SYSTEM SET wal_level = logical");
    server.kill();
    server.start();
    shop.execute("CREATE TABLE orders (id int PRIMARY KEY, state text)");
    shop.execute("CREATE PUBLICATION dbz_publication FOR TABLE orders");
    for (String slot : SLOTS) {
      shop.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    }

    shop.execute("INSERT INTO orders VALUES (1, 'placed'), (2, 'placed'), (3, 'placed')");
    try (Connection connection = shop.connect()) {
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY orders FROM STDIN", new StringReader("4\tplaced\n5\tplaced\n"));
    }
    shop.execute("UPDATE orders SET state = 'paid' WHERE id <= 2");
    shop.execute("UPDATE orders SET state = 'paid' WHERE id = 1");
    shop.execute("DELETE FROM orders WHERE id = 2");
    shop.execute("INSERT INTO orders VALUES (2, 'placed')");

    Path output = rig.scope().folder("debezium");
    Map<String, String> environment =
        Map.of(
            "DATABASE_URL", shop.url(),
            "DATABASE_USER", shop.user(),
            "DATABASE_PASSWORD", shop.password(),
            "SLOTS", String.join(",", SLOTS),
            "RECORDS", Integer.toString(CHANGES + 1), // The delete has a tombstone.
            "OUTPUT", output.toString());
    return new DebeziumCheck(ProducerProcess.start(rig, "DebeziumReader", environment), output);
  }

  void check(Recipe recipe) throws Exception {
    reader.awaitSuccess();
    for (String slot : SLOTS) {
      for (String line : Files.readAllLines(output.resolve(slot))) {
        String[] parts = line.split(" ", 2);
        recipe.publish(parts[0], "", new BasicProperties.Builder().deliveryMode(2), parts[1]);
      }
    }

    recipe.expect(
        CHANGES,
        0,
        call -> payload(call).get("op").asText(),
        Map.of(
            "1", List.of("c", "u", "u"),
            "2", List.of("c", "u", "d", "c"),
            "3", List.of("c"),
            "4", List.of("c"),
            "5", List.of("c")));
    List<Call> calls = recipe.recorder().calls();
    for (Call call : calls) {
      String op = payload(call).get("op").asText();
      assertThat(call.msgId()).isEqualTo(lsn(call) + "/" + op + "/" + call.batchNo());
    }
    assertThat(calls.stream().map(DebeziumCheck::lsn).distinct())
        .as("The rows of the COPY share a place in the log")
        .hasSize(CHANGES - 1);
    assertThat(recipe.count("conflicts")).isEqualTo(CHANGES);
    Rig.await("both tombstones filtered").until(() -> recipe.count("filtered") == 2);
  }

  private static JsonNode payload(Call call) {
    return Recipe.json(call.body()).get("payload");
  }

  private static String lsn(Call call) {
    return payload(call).at("/source/lsn").asText();
  }
}
