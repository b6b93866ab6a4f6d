package io.baton.producers;

import static io.baton.forms.Messages.ids;
import static io.baton.forms.Messages.withHeaders;
import static io.baton.producers.Flow.id;
import static io.baton.producers.Flow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.producers.Flow.Dead;
import java.util.List;
import java.util.Map;

/** The three hooks, with the routes of the shipped example and of {@code steps.yaml}. */
final class HookChecks {
  private HookChecks() {}

  static void addTo(Stage stage) {
    stage
        .topic()
        .set("retry.attempts", 1)
        .set("hooks.before-identify", "direct:orders-ids")
        .set("hooks.before-store", "direct:orders-redact")
        .set("hooks.after-exhausted", "direct:orders-alert")
        .check("the example's hooks do what its comments say", HookChecks::example);

    Recorder alerts = stage.rig().newRecorder();
    stage.plan().set("alerts.url", alerts.url());
    stage
        .topic()
        .set("split", "json:")
        .set("retry.attempts", 2)
        .set("retry.delay", "10ms")
        .set("on-exhausted", "dead-letter")
        .set("hooks.before-identify", "direct:admit")
        .set("hooks.before-store", "direct:vet")
        .set("hooks.after-exhausted", "direct:alert")
        .check("one hook sees the delivery, and one each message", HookChecks::order)
        .check("a hook that stops drops, and one that fails refuses", HookChecks::stopAndFail)
        .check("the last hook hears of a death once", topic -> exhausted(topic, alerts));
  }

  private static void example(Flow topic) {
    topic.fail("stuck");
    topic.publish(ids("probe", "test-1"), "{}");
    topic.publish(withHeaders(Map.of("msgID", "1", "batchNo", "ab-7", "cardNumber", "4111")), "{}");
    topic.publish(ids("2", "AB-7"), "{}");
    topic.publish(id("alone"), "{}");
    topic.publish(ids("stuck", "ab-8"), "{}");

    assertThat(topic.expectBatch("AB-7", "1", "2").get(0).header("cardNumber")).isNull();
    topic.expectBatch(null, "alone");
    topic.awaitCount("filtered", 1);
    assertThat(topic.get("/message?msgID=probe").statusCode()).isEqualTo(404);
    topic.awaitCount("parked", 1);
    topic
        .soon("the alert")
        .untilAsserted(
            () ->
                assertThat(topic.stage().node().log())
                    .containsPattern("Order AB-8: stuck is parked\\. .*500"));
  }

  private static BasicProperties.Builder ticket(String ticket, String batchNo, String admit) {
    return withHeaders(Map.of("ticket", ticket, "batchNo", batchNo, "admit", admit));
  }

  private static void order(Flow topic) {
    topic.publish(ticket("t1", "a", "yes"), "[1,2]");

    List<Call> calls = topic.expectBatch("a", "t1#0", "t1#1");
    assertThat(calls).map(call -> call.header("admitted")).containsOnly("[1,2]");
    assertThat(calls).map(call -> call.header("stampedAs")).containsExactly("a:t1#0", "a:t1#1");
    assertThat(calls).map(call -> call.header("stamps")).containsOnly("x");
  }

  /** The last delivery has a known id, which shows that the hook comes before deduplication. */
  private static void stopAndFail(Flow topic) {
    topic.publish(ticket("t2", "b", "stop"), "[1]");
    topic.publish(ticket("t3", "b", "fail"), "[2,3]");
    topic.publish(ticket("t4", "b", "yes"), "[4,'stop','fail',5]");
    topic.publish(ticket("t4", "b", "yes"), "['stop']");

    topic.expectBatch("b", "t4#0", "t4#3");
    topic.awaitCount("filtered", 3);
    assertThat(topic.count("duplicates")).isZero();
    List<Dead> dead = topic.takeDead(2);
    assertThat(dead).map(Dead::body).containsExactly("[2,3]", json("'fail'"));
    assertThat(dead.get(0).reason()).contains("The delivery is not admitted");
    assertThat(dead.get(1).reason()).contains("The message does not pass");
  }

  private static void exhausted(Flow topic, Recorder alerts) {
    topic.fail("t5#0");
    topic.publish(ticket("t5", "c", "yes"), "[6,7]");
    topic.expectBatch("c", "t5#1");
    topic.soon("the alert").until(() -> !alerts.calls().isEmpty());
    topic.fail();
    topic.redrive(1);

    Call again = topic.expectBatch("c", "t5#1", "t5#0").get(1);
    assertThat(again.header("admitted")).isEqualTo("[6,7]");
    assertThat(again.header("stamps")).isEqualTo("x");
    assertThat(alerts.calls()).map(Call::msgId).containsExactly("t5#0");
    Call alert = alerts.calls().get(0);
    assertThat(alert.batchNo()).isEqualTo("c");
    assertThat(alert.body()).isEqualTo("6");
    assertThat(alert.header("batonOutcome")).isEqualTo("dead");
    assertThat(alert.header("failure")).contains("500");
  }
}
