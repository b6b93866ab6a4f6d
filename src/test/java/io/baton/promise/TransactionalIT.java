package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A transactional handler's rows are written exactly once, in a table with no key to help it. */
@Tag("all")
class TransactionalIT {
  private static final int BATCHES = 12;
  private static final int STEPS = 40;
  private static final int KILLS = 2;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void everyRowIsWrittenOnceAndInOrderThroughFailuresAndKills() {
    Database ledger = rig.postgres();
    ledger.execute("CREATE TABLE booking (id bigserial, msg_id text, batch_no text)");
    NodePlan plan =
        rig.nodes()
            .ledger(ledger)
            .set("baton.routes", Path.of("src/test/resources/transactional").toAbsolutePath())
            .set("service.url", rig.recorder().url())
            .topic("handler", "direct:book")
            .topic("transactional", true)
            .topic("retry.delay", "100ms");
    List<Node> nodes = new ArrayList<>(plan.startAll("a", "b"));

    rig.recorder().behave(call -> call.position() == 2 && call.attempt() < 3 ? 503 : 200);
    publishRound(0);
    assertRows(ledger, 1);
    assertThat(rig.recorder().calls())
        .filteredOn(call -> call.attempt() == 3)
        .as("calls after two rollbacks")
        .hasSize(BATCHES);

    for (int round = 1; round <= KILLS; round++) {
      Node victim = nodes.remove(0);
      long middle = round * STEPS + STEPS / 4;
      // One transaction is surely open at the kill. The others are wherever it finds them.
      AtomicBoolean first = new AtomicBoolean(true);
      Gate gate =
          new Gate(
              rig.recorder(),
              call ->
                  call.node().equals(victim.id())
                      && call.position() > middle
                      && first.getAndSet(false));
      publishRound(round);
      gate.awaitHolding(1);
      victim.kill();
      gate.open();
      if (round < KILLS) {
        nodes.add(plan.start(victim.id()));
      }
      assertRows(ledger, round + 1);
    }
  }

  private void publishRound(int round) {
    rig.producer()
        .publish(
            Sent.withDuplicates(Sent.orders(BATCHES, round * STEPS + 1, (round + 1) * STEPS), 10));
  }

  private static void assertRows(Database ledger, int rounds) {
    int expected = rounds * BATCHES * STEPS;
    Rig.await("every message finished")
        .pollInterval(Duration.ofMillis(250))
        .until(() -> ledger.number("SELECT sum(messages) FROM baton_finish") == expected);
    assertThat(ledger.number("SELECT count(*) FROM booking")).isEqualTo(expected);
    String misplaced =
        """
        SELECT count(*) FROM (
          SELECT *, row_number() OVER (PARTITION BY batch_no ORDER BY id) AS step FROM booking) b
        WHERE msg_id <> batch_no || '-' || step
        """;
    assertThat(ledger.number(misplaced)).as("rows out of their place").isZero();
  }
}
