package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A transactional handler's rows are written exactly once, in a table with no key to help it. */
@Tag("all")
class TransactionalIT {
  private static final int BATCHES = 12;
  private static final int STEPS = 20;
  private static final int KILLS = 2;

  @RegisterExtension final Rig rig = new Rig();

  /** One topic for each way to fill a transaction. Its batches begin with that way's name. */
  private final Map<String, Producer> producers = new HashMap<>();

  @Test
  void everyRowIsWrittenOnceAndInOrderThroughFailuresKillsAndDeadlocks() {
    Database ledger = rig.postgres();
    ledger.execute("CREATE TABLE booking (id bigserial, msg_id text, batch_no text)");
    NodePlan plan =
        rig.nodes()
            .ledger(ledger)
            .set("baton.routes", Path.of("src/test/resources/transactional").toAbsolutePath())
            .set("service.url", rig.recorder().url());
    producers.put("alone", topic(plan, "direct:book", "per-transaction", 1, 5));
    producers.put("shared", topic(plan, "direct:book", "per-transaction", 200, 5));
    producers.put("listed", topic(plan, "direct:book-each", "per-call", 200, 5));
    Producer counted = topic(plan, "direct:count", "per-transaction", 200, 1);
    List<Node> nodes = new ArrayList<>(plan.startAll("a", "b"));

    rig.recorder().behave(call -> call.position() == 2 && call.attempt() < 3 ? 500 : 200);
    publishRound(0);
    assertRows(ledger, 1);
    assertThat(rig.recorder().calls())
        .filteredOn(call -> call.attempt() == 3)
        .as("calls after two rollbacks")
        .hasSize(producers.size() * BATCHES);

    for (int round = 1; round <= KILLS; round++) {
      Node victim = nodes.remove(0);
      long middle = round * STEPS + STEPS / 4;
      // Each topic surely has one transaction open at the kill. The others are wherever it finds
      // them.
      Set<String> held = ConcurrentHashMap.newKeySet();
      Gate gate =
          new Gate(
              rig.recorder(),
              call ->
                  call.node().equals(victim.id())
                      && call.position() > middle
                      && held.add(call.batchNo().replaceFirst("-.*", "")));
      publishRound(round);
      gate.awaitHolding(producers.size());
      victim.kill();
      gate.open();
      if (round < KILLS) {
        nodes.add(plan.start(victim.id()));
      }
      assertRows(ledger, round + 1);
    }
    deadlocksUseNoAttempt(ledger, counted);
  }

  /** With one attempt, a message that used it would be dead, and missing from the total. */
  private void deadlocksUseNoAttempt(Database ledger, Producer producer) {
    ledger.execute("CREATE TABLE account AS SELECT generate_series(0, 3) AS id, 0 AS total");
    producer.publish(Sent.orders(4, 1, 50));
    Rig.await("every message counted")
        .pollInterval(Duration.ofMillis(250))
        .until(() -> ledger.number("SELECT sum(total) FROM account") == 200);
    assertThat(
            ledger.number(
                "SELECT count(*) FROM baton_message WHERE failures > 0 AND msg_id LIKE 'order%'"))
        .isZero();
    Rig.await("the database's report of a deadlock")
        .until(
            () ->
                ledger.number(
                        "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()")
                    > 0);
  }

  private Producer topic(NodePlan plan, String handler, String setting, int size, int attempts) {
    String topic = rig.newTopic();
    String at = "baton.topics." + topic + ".";
    plan.set(at + "handler", handler)
        .set(at + "transactional", true)
        .set(at + setting, size)
        .set(at + "concurrency", 4)
        .set(at + "retry.attempts", attempts)
        .set(at + "retry.delay", "100ms")
        .set(at + "on-exhausted", "dead-letter");
    return rig.newProducer(topic);
  }

  private void publishRound(int round) {
    producers.forEach(
        (way, producer) -> {
          List<Sent> messages = new ArrayList<>();
          for (int step = round * STEPS + 1; step <= (round + 1) * STEPS; step++) {
            for (int batch = 1; batch <= BATCHES; batch++) {
              messages.add(Sent.step(way + "-" + batch, step));
            }
          }
          producer.publish(Sent.withDuplicates(messages, 10));
        });
  }

  private void assertRows(Database ledger, int rounds) {
    int expected = producers.size() * rounds * BATCHES * STEPS;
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
