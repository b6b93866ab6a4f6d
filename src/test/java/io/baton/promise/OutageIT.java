package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.demo.Broker;
import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Postgres;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Without the broker or the database, nodes wait, say which is away, and go on by themselves. */
class OutageIT {
  private static final int BATCHES = 12;
  private static final int STEPS = 5;
  private static final Duration THREE_LEASES = Duration.ofSeconds(30);

  @RegisterExtension final Rig rig = new Rig();

  private List<Node> nodes;
  private Database ledger;
  private int steps;

  @Test
  void nodesOutlastServersThatAreLateOrKilled() {
    Broker broker = rig.stoppedBroker();
    Postgres postgres = rig.privatePostgres();
    ledger = postgres.createDatabase();
    postgres.kill();
    NodePlan plan = rig.nodes().ledger(ledger).handler(rig.recorder());
    nodes = List.of(plan.launch("a"), plan.launch("b"));

    awaitAway("broker", "database");
    postgres.start();
    awaitAway("broker");
    broker.start();
    nodes.forEach(Node::awaitReady);

    outlast("database", postgres::kill, postgres::start);
    outlast("broker", broker::kill, broker::start);
    assertNothingWasCharged();
  }

  @Test
  @Tag("all")
  @Tag("long")
  void nodesOutlastADatabaseThatIsSilentForThreeLeases() {
    ledger = rig.postgres();
    NodePlan plan = rig.nodes().ledger(ledger).handler(rig.recorder());
    TcpProxy link = plan.proxyLedger();
    nodes = plan.startAll("a", "b");

    outlast(
        "database",
        link::silence,
        () -> {
          Rig.await("three leases of waiting")
              .during(THREE_LEASES)
              .pollInterval(Duration.ofSeconds(1))
              .until(() -> nodes.stream().allMatch(node -> node.process().isAlive()));
          link.heal();
        });
    assertNothingWasCharged();
  }

  private void assertNothingWasCharged() {
    assertThat(rig.recorder().calls()).extracting(Call::attempt).containsOnly(1);
    assertThat(rig.broker().readyMessages("baton." + rig.topic() + ".dead")).isZero();
  }

  /** The outage begins with every batch in the handler, and more of each waiting. */
  private void outlast(String server, Runnable begin, Runnable end) {
    int earlier = rig.recorder().calls().size();
    Gate gate = new Gate(rig.recorder(), call -> true);
    publish();
    gate.awaitHolding(BATCHES);
    long members = members();

    begin.run();
    gate.open();
    if (!server.equals("broker")) {
      publish();
    }
    awaitAway(server);
    end.run();
    awaitAway();
    nodes.forEach(Node::awaitReady);
    publish();

    assertThat(rig.awaitVerdict()).as("after the %s was away", server).matches(Verdict::isClean);
    assertThat(members()).as("the sum of member numbers, which a rejoin raises").isEqualTo(members);
    assertThat(
            rig.recorder().calls().stream()
                .skip(earlier)
                .map(call -> call.batchNo() + " in epoch " + call.epoch())
                .distinct())
        .as("one epoch for each batch while the %s was away", server)
        .hasSize(BATCHES);
  }

  private void publish() {
    rig.producer().publish(Sent.withDuplicates(Sent.orders(BATCHES, steps + 1, steps + STEPS), 10));
    steps += STEPS;
  }

  private long members() {
    return ledger.number("SELECT sum(member) FROM baton_node");
  }

  /** Waits until each node's health names just these servers. */
  private void awaitAway(String... servers) {
    for (Node node : nodes) {
      Rig.await("the health of " + node.id())
          .pollInterval(Duration.ofMillis(250))
          .ignoreException(UncheckedIOException.class)
          .untilAsserted(
              () -> {
                HttpResponse<String> health = node.get("/actuator/health/readiness");
                JsonNode details = Api.json(health).at("/components/baton/details");
                assertThat(
                        Stream.of("broker", "database")
                            .filter(
                                server -> details.path(server).asText().startsWith("unavailable")))
                    .as(health.body())
                    .containsExactly(servers);
                assertThat(health.statusCode()).isEqualTo(servers.length == 0 ? 200 : 503);
              });
    }
  }
}
