package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two nodes on MariaDB, which they know by a MySQL URL. */
@Tag("all")
class MariaDbIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void paymentsAreWrittenOnceAndInOrderThroughAKill() throws IOException {
    Database database = rig.mariaDb();
    // No key, so that a second write would show. "arrival" gives the order of the writes.
    database.execute(
        "CREATE TABLE payments (arrival SERIAL, msg_id VARCHAR(255), batch_no VARCHAR(255), batch_position BIGINT, body TEXT)");
    Path routes = rig.scope().folder("routes");
    Files.copy(Path.of("routes", "examples", "jdbc.xml"), routes.resolve("jdbc.xml"));
    String payments = rig.newTopic();
    Producer payer = rig.newProducer(payments);
    List<Node> nodes =
        rig.nodes()
            .ledger(database)
            .set("spring.datasource.url", database.url().replace("jdbc:mariadb:", "jdbc:mysql:"))
            .set("baton.routes", routes)
            .set("baton.topics." + payments + ".handler", "direct:payments")
            .set("baton.topics." + payments + ".transactional", true)
            .set("baton.topics." + payments + ".per-transaction", 20)
            .set("baton.topics." + payments + ".archive", "1h")
            .handler(rig.recorder())
            .startAll("a", "b");

    rig.producer().publish(Sent.withDuplicates(Sent.orders(20, 1, 10), 7));
    rig.producer().publish(Sent.step("ORDER-1", 1), Sent.step("ordér-1", 1));
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(rig.recorder().handledByNode()).containsOnlyKeys("a", "b");

    payer.publish(Sent.withDuplicates(Sent.orders(20, 1, 50), 7));
    Rig.await("the first payments")
        .until(() -> database.number("SELECT count(*) FROM payments") > 0);
    nodes.get(0).kill();
    payer.publish(Sent.orders(20, 41, 60));
    Rig.await("every payment finished")
        .until(
            () -> nodes.get(1).get("/api/topics/" + payments).body().contains("\"handled\":1200,"));

    assertThat(database.number("SELECT count(*) FROM payments")).isEqualTo(1200);
    assertThat(database.number("SELECT count(*) FROM baton_archive")).isEqualTo(1200);
    assertThat(database.number("SELECT count(DISTINCT msg_id) FROM payments")).isEqualTo(1200);
    assertThat(
            database.number(
                "SELECT count(*) FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY batch_no ORDER BY arrival) AS step FROM payments) p"
                    + " WHERE batch_position <> step OR msg_id <> CONCAT(batch_no, '-', step)"))
        .as("rows out of order")
        .isZero();
  }
}
