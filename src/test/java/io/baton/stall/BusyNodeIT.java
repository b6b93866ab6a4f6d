package io.baton.stall;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Database;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.message.Limits;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One node with many topics, under slow uploads, a large redrive and an old snapshot. */
@Tag("all")
@Tag("long")
class BusyNodeIT {
  private static final int TOPICS = 40;

  @RegisterExtension final Rig rig = new Rig();

  private final List<String> topics = new ArrayList<>();
  private Database ledger;
  private Node node;

  @TestFactory
  Stream<DynamicTest> aBusyNode() {
    ledger = rig.postgres();
    NodePlan plan = rig.nodes().ledger(ledger);
    TestTopic posted = TestTopic.add(rig, plan);
    while (topics.size() < TOPICS - 1) {
      topics.add(rig.newTopic());
      plan.set("baton.topics." + topics.get(topics.size() - 1) + ".handler", "log:x?level=OFF");
    }
    node = plan.start("a");

    Cases cases = new Cases();
    Cases.Case idle = cases.add("an idle topic costs little", this::idle);
    cases.add("stalled uploads hold up nothing", () -> stalledUploads(posted), idle);
    cases.add("a redrive shares its commits", () -> redrive(topics.get(0)), idle);
    cases.add("health names an old snapshot", () -> snapshot(posted));
    return cases.tests();
  }

  private long commits() {
    return ledger.number(
        "SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()");
  }

  private long renewals() {
    return ledger.number("SELECT max(beats) FROM baton_node");
  }

  private void idle() {
    for (String topic : topics) {
      Queues.fill(rig.broker(), "baton." + topic + ".in", 100, BusyNodeIT::numbered, "{}");
    }
    topics.forEach(topic -> new Api(node, topic).awaitCount("handled", 100));
    try (Jmx jmx = node.jmx()) {
      Rig.await("the threads to end")
          .pollInterval(Duration.ofSeconds(1))
          .untilAsserted(
              () ->
                  assertThat((int) jmx.attribute("java.lang:type=Threading", "ThreadCount"))
                      .isLessThan(2 * TOPICS + 90));
    }
    Rig.await("five seconds with few queries")
        .untilAsserted(
            () -> {
              long renewals = renewals();
              long commits = commits();
              Rig.await("25 renewals")
                  .pollInterval(Duration.ofSeconds(1))
                  .until(() -> renewals() >= renewals + 25);
              assertThat(commits() - commits).isLessThan(6 * (renewals() - renewals));
            });
    assertThat(
            ledger.number(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                    + " AND application_name LIKE 'baton %'"))
        .isBetween(2L, 25L);
  }

  private static BasicProperties numbered(int number) {
    return Producer.properties(Sent.step("b" + number % 500, number));
  }

  private Socket stall(String topic, int length, int sent) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.uri("/").getPort());
    String head =
        "POST /api/topics/%s/messages HTTP/1.1\r\nHost: localhost\r\nmsgID: never\r\nContent-Length: %d\r\n\r\n";
    socket
        .getOutputStream()
        .write((head.formatted(topic, length) + "x".repeat(sent)).getBytes(UTF_8));
    return socket;
  }

  private void stalledUploads(TestTopic topic) throws Exception {
    List<Socket> stalled = new ArrayList<>();
    try {
      stalled.add(stall(topic.name(), Limits.BODY_BYTES, 100_000));
      while (stalled.size() < 260) { // The server has 200 threads.
        stalled.add(stall(topics.get(1), 100, 1));
      }
      HttpRequest.Builder post =
          HttpRequest.newBuilder(node.uri("/api/topics/" + topic.name() + "/messages"))
              .header("msgID", "large")
              .POST(HttpRequest.BodyPublishers.ofString("y".repeat(40_000)));
      assertThat(node.send(post).statusCode()).isEqualTo(202);
      assertThat(node.isReady()).isTrue();
      Rig.await("its call").until(() -> topic.recorder().handledIds() == 1);
      assertThat(topic.recorder().calls().get(0).body()).hasSize(40_000);
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  private void redrive(String topic) {
    int count = 5000;
    Api api = new Api(node, topic);
    Queues.fill(rig.broker(), "baton." + topic + ".dead", count, i -> numbered(1000 + i), "{}");
    long commits = commits();
    assertThat(Api.json(api.post("/dead/redrive")).get("redriven").asInt()).isEqualTo(count);
    api.awaitCount("handled", 100 + count);
    assertThat(api.read("/dead").get("redriving").isNull()).isTrue();
    assertThat(commits() - commits).isLessThan(count);
  }

  private void snapshot(TestTopic topic) throws SQLException {
    Supplier<String> warnings = () -> new Account(node, topic).health("warnings").toString();
    try (java.sql.Connection backup = ledger.connect();
        Statement statement = backup.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM baton_topic");
      Rig.await("the warning")
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> warnings.get().contains("old snapshot for the session"));
      assertThat(node.isReady()).isTrue();
    }
    Rig.await("its end").until(() -> !warnings.get().contains("old snapshot"));
  }
}
