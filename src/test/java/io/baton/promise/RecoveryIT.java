package io.baton.promise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.rabbitmq.client.GetResponse;
import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ways out of trouble on two live nodes. Each case has a topic, and all share the starts. */
@Tag("all")
class RecoveryIT {
  private static final String STUCK = "order-1-2";

  @RegisterExtension final Rig rig = new Rig();

  private NodePlan plan;
  private List<Node> nodes;

  @Test
  void twoNodesFindAWayOn() {
    Database ledger = rig.postgres();
    plan = rig.nodes().ledger(ledger);
    TestTopic parking = topic("retry.max-delay", "500ms");
    TestTopic burying = topic("on-exhausted", "dead-letter");
    TestTopic operated = topic("retry.max-delay", "1h");
    TestTopic watched = topic("retry.max-delay", "1h");
    plan.set(watched.setting("handler"), watched.recorder().url() + "?sig=" + JmxOperator.SECRET);
    TestTopic slow = topic("timeout", "2s");
    TestTopic hanging = topic("timeout", "2s");
    plan.set("baton.routes", Path.of("src/test/resources/hanging").toAbsolutePath())
        .set("service.url", hanging.recorder().url())
        .set(hanging.setting("handler"), "direct:hang-on-a")
        .set(hanging.setting("concurrency"), 2);
    nodes = plan.startAll("a", "b");

    assertAll(
        () -> anotherNodeTriesOnceThenItIsParkedAndHeals(parking),
        () -> deadMessageCanBePublishedAgain(burying),
        () -> refusedMessageIsExhaustedAtOnce(burying),
        () -> new Operator(operated, nodes).findsRetriesAndSkips(),
        () -> new JmxOperator(watched, nodes).operates(),
        () -> callPastItsTimeoutIsTriedAgain(slow),
        () -> deletedBindingAndQueueComeBack(parking),
        () -> nodeWhoseThreadsAllHangGivesItsBatchesUp(hanging, ledger));
  }

  private TestTopic topic(String setting, String value) {
    TestTopic topic = TestTopic.add(rig, plan);
    plan.set(topic.setting("retry.attempts"), 2)
        .set(topic.setting("retry.delay"), "100ms")
        .set(topic.setting(setting), value);
    return topic;
  }

  private void anotherNodeTriesOnceThenItIsParkedAndHeals(TestTopic topic) {
    Api api = new Api(nodes.get(0), topic.name());
    topic.recorder().behave(call -> call.msgId().equals(STUCK) ? 503 : 200);
    topic.producer().publish(Sent.orders(4, 1, 3));
    api.awaitCount("parked", 1);
    api.awaitCount("waiting", 2);

    List<Call> tries = tries(topic, STUCK);
    assertThat(tries).extracting(Call::attempt).startsWith(1, 2, 3);
    assertThat(tries.get(1).node()).isEqualTo(tries.get(0).node());
    assertThat(tries.get(2).node()).isNotEqualTo(tries.get(0).node());
    assertThat(tries.get(2).epoch()).isGreaterThan(tries.get(1).epoch());

    topic.recorder().behave(call -> 200);
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    api.awaitCount("parked", 0);
  }

  private void deadMessageCanBePublishedAgain(TestTopic topic) {
    Api api = new Api(nodes.get(0), topic.name());
    topic.recorder().behave(call -> call.msgId().equals(STUCK) ? 503 : 200);
    topic.producer().publish(Sent.orders(1, 1, 3));
    api.awaitCount("handled", 2);
    GetResponse dead = takeDead(topic);
    assertThat(dead.getBody()).asString(UTF_8).isEqualTo(Sent.step("order-1", 2).body());
    assertThat(dead.getProps().getHeaders().get("batonReason")).asString().contains("HTTP 503");
    assertThat(tries(topic, STUCK)).as("two attempts, and one on the other node").hasSize(3);
    assertThat(api.count("dead")).isOne();

    topic.recorder().behave(call -> 200);
    topic.producer().publish(Sent.step("order-1", 2)); // Without batonReason it is a duplicate.
    api.awaitCount("duplicates", 1);
    topic.producer().publishRaw(dead.getProps(), dead.getBody());
    api.awaitCount("handled", 3);
    topic.producer().publishRaw(dead.getProps(), dead.getBody()); // It is dead no more.
    api.awaitCount("duplicates", 2);

    assertThat(topic.recorder().handled())
        .extracting(success -> success.call().msgId() + " at " + success.call().position())
        .containsExactly("order-1-1 at 1", "order-1-3 at 3", "order-1-2 at 4");
    assertThat(api.read("/message?msgID=" + STUCK).path("state").asText()).isEqualTo("handled");
  }

  private void refusedMessageIsExhaustedAtOnce(TestTopic topic) {
    topic.recorder().behave(call -> call.msgId().equals("refused-1") ? 422 : 200);
    topic.producer().publish(Sent.step("refused", 1), Sent.step("refused", 2));

    assertThat(takeDead(topic).getProps().getHeaders().get("batonReason"))
        .asString()
        .contains("HTTP 422");
    Rig.await("the batch going on").until(() -> !tries(topic, "refused-2").isEmpty());
    assertThat(topic.callsOf("refused"))
        .extracting(Call::msgId)
        .containsExactly("refused-1", "refused-2");
  }

  private void callPastItsTimeoutIsTriedAgain(TestTopic topic) {
    Gate never =
        new Gate(topic.recorder(), call -> call.msgId().equals(STUCK) && call.attempt() == 1);
    topic.producer().publish(Sent.orders(2, 1, 3));

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(never.held()).hasSize(1);
    List<Call> tries = tries(topic, STUCK);
    assertThat(tries).extracting(Call::attempt).containsExactly(1, 2);
    assertThat(Duration.ofNanos(tries.get(1).arrivedNanos() - tries.get(0).arrivedNanos()))
        .isBetween(Duration.ofSeconds(1), Duration.ofSeconds(15));
  }

  private void deletedBindingAndQueueComeBack(TestTopic topic) {
    String intake = topic.id("in");
    rig.broker().withChannel(channel -> channel.queueUnbind(intake, topic.name(), topic.name()));
    awaitFlow(topic, "unbound");
    rig.broker().withChannel(channel -> channel.queueDelete(intake));
    awaitFlow(topic, "deleted");

    assertThat(nodes.get(0).log() + nodes.get(1).log()).contains(intake + " was deleted");
  }

  /** The broker drops what it cannot route, so the same message is sent until it arrives. */
  private void awaitFlow(TestTopic topic, String batch) {
    Rig.await("a message getting through")
        .pollInterval(Duration.ofMillis(500))
        .ignoreException(IllegalStateException.class)
        .until(
            () -> {
              topic.producer().publish(Sent.step(batch, 1));
              return !topic.callsOf(batch).isEmpty();
            });
    topic.producer().publish(Sent.step(batch, 2), Sent.step(batch, 3));
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
  }

  private void nodeWhoseThreadsAllHangGivesItsBatchesUp(TestTopic topic, Database ledger)
      throws SQLException {
    Node hung = nodes.get(0);
    try (Connection connection = ledger.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(7)");
      topic.producer().publish(Sent.orders(12, 1, 3));

      assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
      HttpResponse<String> health = hung.get("/actuator/health/readiness");
      assertThat(health.statusCode()).isEqualTo(503);
      assertThat(health.body()).contains("every handler thread hangs");
      nodes.get(1).awaitReady();
    }
    hung.awaitReady();
  }

  private GetResponse takeDead(TestTopic topic) {
    return Rig.await("a dead message")
        .until(
            () -> rig.broker().withChannel(channel -> channel.basicGet(topic.id("dead"), true)),
            Objects::nonNull);
  }

  private static List<Call> tries(TestTopic topic, String msgId) {
    return topic.recorder().calls().stream().filter(call -> call.msgId().equals(msgId)).toList();
  }
}
