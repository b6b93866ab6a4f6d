package io.baton.promise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.demo.Call;
import io.baton.demo.Sent;
import io.baton.rig.Node;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;

/** Frees parked batches through the API, always on a node that does not own them. */
record Operator(TestTopic topic, List<Node> nodes) {
  /** The topic's parked batches must not be tried again by themselves. */
  void findsRetriesAndSkips() {
    Api api = new Api(nodes.get(0), topic.name());
    topic.recorder().behave(call -> call.position() == 2 || call.batchNo() == null ? 422 : 200);
    topic.producer().publish(Sent.orders(2, 1, 4));
    topic
        .producer()
        .publish(
            new Sent("lone/1", null, "{}"),
            Sent.step("order-1", 1),
            new Sent("order-2-1", "order-2", "another body"));
    api.awaitCount("parked", 3);
    api.awaitCount("conflicts", 1);

    counts(api);
    pages(api);
    problems(api);
    topic.recorder().behave(call -> 200);
    retries(stranger("order-1"));
    skips(stranger("order-2"));
    api.awaitCount("waiting", 1);
    assertThat(api.count("parked")).isOne();
    assertThat(api.count("dead")).isOne();
    assertThat(api.read("/batch?batchNo=order-1").path("state").asText()).isEqualTo("idle");
  }

  private void counts(Api api) {
    JsonNode counts = api.read("");
    assertThat(texts(counts, "topic", "strategy", "waiting", "handled", "dead"))
        .containsExactly(topic.name(), "claim", "7", "2", "0");
    assertThat(counts.path("duplicates").asInt()).isPositive();
    assertThat(api.read("/batch?msgID=lone/1").at("/head/msgID").asText()).isEqualTo("lone/1");
  }

  private static void pages(Api api) {
    JsonNode first = api.read("/batches?state=parked&limit=2");
    JsonNode second =
        api.read(
            "/batches?state=parked&limit=2&after="
                + URLEncoder.encode(first.path("next").asText(), UTF_8));
    assertThat(first.path("items")).hasSize(2);
    assertThat(second.hasNonNull("next")).isFalse();
    assertThat(
            Stream.of(first, second)
                .flatMap(page -> page.findValuesAsText("msgID").stream())
                .distinct())
        .containsExactlyInAnyOrder("order-1-2", "order-2-2", "lone/1");
  }

  private static void problems(Api api) {
    assertProblem(new Api(api.node(), "no-such-topic").get(""), 404);
    assertProblem(api.get("/batch?batchNo=unknown"), 404);
    assertProblem(api.get("/message?msgID=unknown"), 404);
    assertProblem(api.post("/batch/retry?batchNo=unknown"), 404);
    assertProblem(api.get("/batch"), 400);
    assertProblem(api.get("/batches?state=sideways"), 400);
  }

  private void retries(Api api) {
    Call failed = topic.callsOf("order-1").get(1);
    JsonNode batch = api.read("/batch?batchNo=order-1");
    assertThat(texts(batch, "batchNo", "state", "owner", "epoch", "backlog"))
        .containsExactly("order-1", "parked", failed.node(), Long.toString(failed.epoch()), "3");
    assertThat(texts(batch.path("head"), "msgID", "position", "attempts"))
        .containsExactly("order-1-2", "2", "1");
    assertThat(batch.at("/head/lastError").asText()).contains("HTTP 422");

    HttpResponse<String> retried = api.post("/batch/retry?batchNo=order-1");
    assertThat(retried.statusCode()).isEqualTo(200);
    assertThat(Api.json(retried).path("batchNo").asText()).isEqualTo("order-1");

    api.awaitCount("handled", 5);
    JsonNode message = api.read("/message?msgID=order-1-2");
    assertThat(texts(message, "batchNo", "state", "position", "node"))
        .containsExactly("order-1", "handled", "2", failed.node());
    assertThat(texts(message, "nodeIp", "storedAt", "finishedAt")).doesNotContain("", "null");
  }

  private void skips(Api api) {
    assertProblem(api.post("/batch/skip?batchNo=order-2&msgID=order-2-3"), 409);
    assertThat(api.post("/batch/skip?batchNo=order-2&msgID=order-2-2").statusCode()).isIn(200, 202);

    api.awaitCount("handled", 7);
    assertThat(api.read("/message?msgID=order-2-2").path("state").asText()).isEqualTo("dead");
    assertThat(topic.callsOf("order-2")).extracting(Call::position).containsExactly(1L, 2L, 3L, 4L);
    assertProblem(api.post("/batch/skip?batchNo=order-2&msgID=order-2-1"), 409);
  }

  private Api stranger(String batchNo) {
    String owner = topic.callsOf(batchNo).get(1).node();
    Node other = nodes.stream().filter(node -> !node.id().equals(owner)).findAny().orElseThrow();
    return new Api(other, topic.name());
  }

  private static List<String> texts(JsonNode object, String... fields) {
    return Stream.of(fields).map(field -> object.required(field).asText()).toList();
  }

  private static void assertProblem(HttpResponse<String> response, int status) {
    assertThat(response.statusCode())
        .as("%s: %s", response.uri(), response.body())
        .isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(Api.json(response).path("status").asInt()).isEqualTo(status);
  }
}
