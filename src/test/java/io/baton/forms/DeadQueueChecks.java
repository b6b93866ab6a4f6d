package io.baton.forms;

import static io.baton.forms.Messages.ids;
import static io.baton.forms.Messages.utf8;
import static io.baton.forms.Messages.withHeaders;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.demo.Call;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Listing and redriving. Each check finds the dead queue empty, and leaves it so. */
record DeadQueueChecks(Subject topic, Node node, Jmx jmx) {
  private static final byte[] BODY = utf8("{}");

  Stream<DynamicTest> all() {
    return Stream.of(
        dynamicTest("listing neither consumes nor reorders", this::listing),
        dynamicTest("a redriven message joins the end of its batch", this::redrive),
        dynamicTest("a message that expires in the intake is dead", this::expiry));
  }

  /** More than 32, past which the broker's maps no longer keep an order by chance. */
  private void listing() {
    List<String> bodies = IntStream.range(0, 80).mapToObj(i -> "no id " + i).toList();
    bodies.forEach(body -> topic.publish(withHeaders(Map.of()), utf8(body)));
    topic.awaitDead(bodies.size());

    JsonNode all = list("");
    assertThat(all.findValuesAsText("preview")).isEqualTo(bodies);
    assertThat(all.findValuesAsText("reason")).allMatch(reason -> reason.contains("msg-id"));
    List<String> paged = new ArrayList<>();
    for (String after = "0"; after != null; ) {
      JsonNode page = list("?limit=30&after=" + after);
      assertThat(page.get("total").asInt()).isEqualTo(bodies.size());
      paged.addAll(page.findValuesAsText("preview"));
      after = page.get("next").textValue();
    }
    assertThat(paged).isEqualTo(bodies);
    assertThat(list("?limit=2").findValuesAsText("preview")).isEqualTo(bodies.subList(0, 2));
    assertThat(list("")).isEqualTo(all);
    assertThat(topic.takeDead(bodies.size()))
        .map(dead -> new String(dead.getBody(), UTF_8))
        .isEqualTo(bodies);
  }

  private void redrive() {
    topic.recorder().behave(call -> call.msgId().startsWith("bad/") ? 500 : 200);
    Stream.of("bad/1", "bad/2", "bad/3", "fine")
        .forEach(id -> topic.publish(ids(id, "redrive"), BODY));
    topic.awaitHandled("fine");
    topic.awaitState(node, "fine", "handled");
    topic.publish(withHeaders(Map.of()), utf8("hopeless"));
    topic.awaitDead(4);
    assertThat(list("").at("/items/0/reason").asText()).contains("500");
    topic.recorder().behave(call -> 200);

    assertThat(node.post(topic.api("/dead/redrive?msgID=unknown")).statusCode()).isEqualTo(404);
    assertThat(node.post(topic.api("/dead/redrive?msgId=typo")).statusCode()).isEqualTo(400);
    assertThat(redriven("?msgID=%s", "bad/2")).isEqualTo(1);
    Call again = topic.awaitHandled("bad/2");
    assertThat(again.position()).isEqualTo(5);
    assertThat(again.header("batonReason")).isNull();
    assertThat(list("").findValuesAsText("msgID")).containsExactly("bad/1", "bad/3", "null");

    assertThat(redriven("")).isEqualTo(3);
    topic.awaitHandled("bad/3");
    assertThat(topic.handledIn("redrive")).containsExactly("fine", "bad/2", "bad/1", "bad/3");
    assertThat(topic.takeDead(1).get(0).getBody()).isEqualTo(utf8("hopeless"));
  }

  private void expiry() {
    topic.withIntakeStopped(
        jmx,
        () -> {
          topic.publish(ids("late", "expiry").expiration("1"), BODY);
          topic.awaitDead(1);
        });

    assertThat(list("").at("/items/0/reason").asText()).contains("expired");
    assertThat(redriven("")).isEqualTo(1);
    assertThat(topic.awaitHandled("late").header("x-death")).isNull();
    assertThat(list("").get("total").asInt()).isZero();
  }

  private JsonNode list(String query) {
    return Subject.json(node.get(topic.api("/dead" + query)));
  }

  private int redriven(String query, String... values) {
    return Subject.json(node.post(topic.api("/dead/redrive" + query, values)))
        .get("redriven")
        .asInt();
  }
}
