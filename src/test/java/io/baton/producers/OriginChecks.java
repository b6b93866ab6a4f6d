package io.baton.producers;

import static io.baton.producers.Flow.id;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Call;
import io.baton.promise.Gate;
import io.baton.rig.Node;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;

/** The exchange, the routing key and the AMQP properties. */
final class OriginChecks {
  private static final String SENT = "2026-03-04T05:06:07Z";

  private OriginChecks() {}

  static void addTo(Stage stage) {
    stage
        .topic()
        .givingUpAtOnce()
        .set("routing-key", "order.*.placed,order.*.paid")
        .set("batch-no", "routing-key:2")
        .set("hooks.before-identify", "direct:note-origin")
        .check("a wildcard makes the exchange a topic exchange", OriginChecks::topicExchange)
        .check("a word of the routing key orders a batch", OriginChecks::keyInTheRoutingKey)
        .check("the properties pass through the ledger", OriginChecks::ledger)
        .check("the properties survive a death in the handler", OriginChecks::redrive)
        .check("the properties survive the broker's dead-lettering", OriginChecks::expiry)
        .check("POST /messages takes a routing key", OriginChecks::overHttp);

    Flow mistaken =
        stage
            .topic()
            .set("routing-key", "order.*.paid")
            .set("batch-no", "json:/tenant,/orderNo")
            .check(
                "a wildcard on an existing fanout draws a warning",
                topic -> topic.awaitWarning("is a fanout exchange", "order.*.paid"))
            .check(
                "a pointer that looks like two draws a warning",
                topic -> topic.awaitWarning("batch-no", " + "));
    mistaken
        .broker()
        .withChannel(channel -> channel.exchangeDeclare(mistaken.name(), "fanout", true));
  }

  /** The broker would answer the producer's declaration with 406 if the types differed. */
  private static void topicExchange(Flow topic) {
    topic.broker().withChannel(channel -> channel.exchangeDeclare(topic.name(), "topic", true));
    topic.publishWithKey("order.1.viewed", id("viewed"), "{}");
    topic.publishWithKey("order.1.paid", id("paid"), "{}");

    topic.expectBatch("1", "paid");
  }

  private static void keyInTheRoutingKey(Flow topic) {
    Gate gate = new Gate(topic.recorder(), call -> call.msgId().equals("first"));
    topic.publishWithKey("order.4711.placed", id("first"), "{}");
    topic.publishWithKey("order.4711.paid", id("second"), "{}");
    topic.publishWithKey("order.4712.placed", id("other"), "{}");

    gate.awaitHolding(1);
    Call bare = topic.expectBatch("4712", "other").get(0);
    assertThat(Stream.of("MessageId", "CorrelationId", "ReplyTo", "Type", "AppId", "Timestamp"))
        .map(name -> bare.header("baton" + name))
        .containsOnlyNulls();
    assertThat(topic.handledIn("4711")).isEmpty();
    gate.open();
    assertThat(topic.expectBatch("4711", "first", "second"))
        .map(call -> call.header("batonRoutingKey"))
        .containsExactly("order.4711.placed", "order.4711.paid");
  }

  /** After a pause, the handler can have got the message only from the ledger. */
  private static void ledger(Flow topic) {
    assertThat(topic.post("/pause").statusCode()).isEqualTo(200);
    topic.publishWithKey("order.2.paid", everyProperty("stored"), "{}");
    topic.awaitState("stored", "waiting");
    assertThat(topic.post("/resume").statusCode()).isEqualTo(200);

    assertOrigin(topic, "2", "stored");
  }

  private static void redrive(Flow topic) {
    topic.fail("died");
    topic.publishWithKey("order.3.paid", everyProperty("died"), "{}");
    topic.awaitState("died", "dead");
    topic.redrive(1); // It dies a second time, now with a redrive behind it.
    topic.soon("a second death").until(() -> topic.count("dead") == 2);
    topic.fail();
    topic.redrive(1);

    assertOrigin(topic, "3", "died");
  }

  private static void expiry(Flow topic) {
    topic
        .subject()
        .withIntakeStopped(
            topic.stage().jmx(),
            () -> {
              topic.publishWithKey("order.4.paid", everyProperty("expired").expiration("1"), "{}");
              topic.awaitDead(1);
            });
    assertThat(topic.read("/dead").at("/items/0/batchNo").asText()).isEqualTo("4");
    topic.redrive(1);

    assertOrigin(topic, "4", "expired");
  }

  private static void overHttp(Flow topic) {
    assertThat(post(topic, "unbound", "order.5.viewed").statusCode()).isEqualTo(400);
    assertThat(post(topic, "posted", "order.5.paid").statusCode()).isEqualTo(202);

    assertThat(topic.expectBatch("5", "posted").get(0).header("batonRoutingKey"))
        .isEqualTo("order.5.paid");
  }

  private static HttpResponse<String> post(Flow topic, String msgId, String key) {
    Node node = topic.stage().node();
    return node.send(
        HttpRequest.newBuilder(node.uri(topic.subject().api("/messages")))
            .headers("msgID", msgId, "batonRoutingKey", key)
            .POST(HttpRequest.BodyPublishers.ofString("{}")));
  }

  private static BasicProperties.Builder everyProperty(String msgId) {
    return id(msgId)
        .messageId("send-1")
        .correlationId("talk-2")
        .replyTo("answers")
        .type("OrderPaid")
        .appId("till")
        .timestamp(Date.from(Instant.parse(SENT)));
  }

  private static void assertOrigin(Flow topic, String batchNo, String msgId) {
    Call call = topic.expectBatch(batchNo, msgId).get(0);
    List<String> expected =
        List.of(
            topic.name(),
            "order." + batchNo + ".paid",
            "send-1",
            "talk-2",
            "answers",
            "OrderPaid",
            "till");
    assertThat(
            Stream.of(
                "Exchange", "RoutingKey", "MessageId", "CorrelationId", "ReplyTo", "Type", "AppId"))
        .map(name -> call.header("baton" + name))
        .isEqualTo(expected);
    assertThat(call.header("batonTimestamp")).isEqualTo(SENT);
    assertThat(call.header("origin"))
        .as("what the intake saw")
        .isEqualTo(String.join(" ", expected));
  }
}
