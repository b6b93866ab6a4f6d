package io.baton.forms;

import static io.baton.forms.Messages.ids;
import static io.baton.forms.Messages.utf8;
import static io.baton.forms.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Ids, headers and properties are data, whatever they hold. */
record HeaderChecks(Subject topic, Node node, Jmx jmx) {
  private static final byte[] BODY = utf8("{}");

  Stream<DynamicTest> all() {
    return Stream.of(
        dynamicTest("any id reaches the handler and the API", this::anyId),
        dynamicTest("conflicts are counted apart", this::conflicts),
        dynamicTest("headers steer nothing", this::steerNothing),
        dynamicTest("a dead copy neither expires nor is refused", this::deadCopy),
        dynamicTest("bad messages do not fail their group", this::badOnesInAGroup),
        dynamicTest("headers thousands of levels deep stop nothing", this::veryDeep),
        dynamicTest("a redelivery that outgrows its frame stops nothing", this::overfullFrame));
  }

  private void anyId() {
    List<String> odd =
        List.of(
            "注文/١٢٣",
            "100%",
            "%41",
            "A",
            "a",
            "a ",
            "a+b&c=d",
            "\"it's\"",
            "one\r\ntwo",
            "😀".repeat(255));
    odd.forEach(id -> topic.publish(ids(id, id), BODY));

    for (String id : odd) {
      assertThat(topic.awaitHandled(id).batchNo()).isEqualTo(id);
      JsonNode message = Subject.json(node.get(topic.api("/message?msgID=%s", id)));
      assertThat(message.get("msgID").asText()).isEqualTo(id);
      JsonNode batch = Subject.json(node.get(topic.api("/batch?batchNo=%s", id)));
      assertThat(batch.get("batchNo").asText()).isEqualTo(id);
    }
  }

  private void conflicts() {
    JsonNode before = Subject.json(node.get(topic.api("")));
    topic.publish(ids("twice\nsent", "conflict"), BODY);
    topic.publish(ids("twice\nsent", "conflict"), BODY);
    topic.publish(ids("twice\nsent", "conflict"), utf8("another body"));
    topic.publish(ids("twice\nsent", "another batch"), BODY);
    topic.publish(ids("after-conflict", "conflict"), BODY);

    topic.awaitHandled("after-conflict");
    assertThat(topic.handledIn("conflict")).containsExactly("twice\nsent", "after-conflict");
    JsonNode after = Subject.json(node.get(topic.api("")));
    assertThat(after.get("duplicates").asInt() - before.get("duplicates").asInt()).isEqualTo(3);
    assertThat(after.get("conflicts").asInt() - before.get("conflicts").asInt()).isEqualTo(2);
    assertThat(node.log()).contains("Dropped a conflict").doesNotContain("twice\nsent");
  }

  private void steerNothing() {
    Recorder elsewhere = topic.rig().newRecorder();
    Map<String, Object> headers = new HashMap<>(Map.of("msgID", "steer", "batchNo", "steer"));
    headers.put("CamelHttpUri", elsewhere.url());
    headers.put("CamelHttpMethod", "GET");
    headers.put("CamelRouteStop", true);
    headers.put("batonPosition", 99);
    headers.put("batonAttempt", 99);
    headers.put("batonNode", "another");
    headers.put("batonSequence", "none");
    String trace = "00-" + "1a".repeat(16) + "-" + "2b".repeat(8) + "-01";
    headers.put("traceparent", trace);
    headers.put("Host", "localhost");
    headers.put("Content-Length", 1);
    headers.put("Authorization", "Bearer of-the-producer");
    headers.put("CC", List.of(topic.id("dead")));
    topic.publish(withHeaders(headers), BODY);

    Call call = topic.awaitHandled("steer");
    assertThat(call.bytes()).isEqualTo(BODY);
    assertThat(List.of(call.position(), call.attempt(), call.node()))
        .containsExactly(1L, 1, "solo");
    assertThat(call.header("Host")).isEqualTo(URI.create(topic.recorder().url()).getAuthority());
    assertThat(call.header("Authorization")).isNull();
    assertThat(call.header("traceparent")).isEqualTo(trace);
    assertThat(elsewhere.calls()).isEmpty();
  }

  /** On the default exchange, a CC would send the dead copy back to the intake. */
  private void deadCopy() {
    String user = topic.rig().broker().settings().get("spring.rabbitmq.username");
    Map<String, Object> unnamed = Map.of("CC", List.of(topic.id("in")), "kept", 7L);
    Map<String, Object> named = new HashMap<>(unnamed);
    named.put("msgID", "refused");
    topic.recorder().behave(call -> call.msgId().equals("refused") ? 500 : 200);
    for (Map<String, Object> headers : List.of(unnamed, named)) {
      topic.publish(
          withHeaders(headers).expiration("600000").priority(9).userId(user).appId("shop"), BODY);
    }

    for (GetResponse dead : topic.takeDead(2)) {
      BasicProperties copy = dead.getProps();
      assertThat(copy).extracting("expiration", "priority", "userId").containsOnlyNulls();
      assertThat(copy.getAppId()).isEqualTo("shop");
      assertThat(copy.getHeaders())
          .containsEntry("kept", 7L)
          .containsKey("batonReason")
          .doesNotContainKey("CC");
      assertThat(dead.getBody()).isEqualTo(BODY);
    }
    topic.awaitState(node, "refused", "dead");
  }

  private void badOnesInAGroup() {
    List<Map<String, ?>> bad =
        List.of(
            Map.of("msgID", "x".repeat(256)),
            Map.of("msgID", "nul\0"),
            Map.of("msgID", "one", "msg_id", "other"),
            Map.of("msgID", true),
            Map.of("msgID", "deep", "nest", nested(200)),
            Map.of());
    topic.withIntakeStopped(
        jmx,
        () -> {
          for (int i = 0; i < bad.size(); i++) {
            topic.publish(
                withHeaders(bad.get(i)).contentType("application/json"), utf8("{\n\"a\": ]"));
            topic.publish(ids("good-" + i, "group"), BODY);
          }
        });

    List<String> reasons = topic.takeDead(bad.size()).stream().map(Subject::reason).toList();
    List<String> causes =
        List.of("255", "NUL", "spelt twice", "boolean", "nested deeper", "line 2");
    for (int i = 0; i < causes.size(); i++) {
      assertThat(reasons.get(i)).contains(causes.get(i));
    }
    topic.awaitHandled("good-5");
    assertThat(topic.handledIn("group"))
        .containsExactly("good-0", "good-1", "good-2", "good-3", "good-4", "good-5");
  }

  /** The test's own client needs a large stack to write these, and could not read them back. */
  private void veryDeep() {
    CompletableFuture.runAsync(
            () -> topic.publish(withHeaders(Map.of("msgID", "abyss", "nest", nested(3000))), BODY),
            work -> new Thread(null, work, "deep-producer", 64 << 20).start())
        .join();
    topic.publish(ids("after-abyss", "abyss"), BODY);

    topic.awaitHandled("after-abyss");
    topic.awaitDead(1);
    int dead =
        topic
            .rig()
            .broker()
            .withChannel(channel -> channel.queuePurge(topic.id("dead")).getMessageCount());
    assertThat(dead).isOne();
  }

  /** The broker adds its delivery count to the headers, whether or not they then fit a frame. */
  private void overfullFrame() {
    BasicProperties.Builder full =
        topic
            .rig()
            .broker()
            .withChannel(
                channel -> {
                  int taken = filled(0).build().toFrame(1, BODY.length).size();
                  return filled(channel.getConnection().getFrameMax() - taken);
                });
    topic.withIntakeStopped(
        jmx,
        () -> {
          topic.publish(full, BODY);
          deliverAndReturn();
          topic.publish(ids("after-full", "full"), BODY);
        });

    topic.awaitHandled("after-full");
    assertThat(Subject.reason(topic.takeDead(1).get(0))).contains("large headers");
  }

  private static BasicProperties.Builder filled(int bytes) {
    return withHeaders(Map.of("msgID", true, "filler", "x".repeat(bytes)));
  }

  private void deliverAndReturn() {
    AtomicBoolean delivered = new AtomicBoolean();
    topic
        .rig()
        .broker()
        .withChannel(
            channel -> {
              channel.basicConsume(
                  topic.id("in"), (tag, message) -> delivered.set(true), tag -> {});
              Rig.await("a first delivery").untilTrue(delivered);
              return delivered;
            });
  }

  private static Object nested(int depth) {
    Object value = "core";
    for (int i = 0; i < depth; i++) {
      value = List.of(value);
    }
    return value;
  }
}
