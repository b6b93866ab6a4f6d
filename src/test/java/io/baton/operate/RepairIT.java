package io.baton.operate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Call;
import io.baton.demo.Sent;
import io.baton.promise.Api;
import io.baton.promise.Gate;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An operator repairs a bad hour through the API, while two nodes work. */
@Tag("all")
class RepairIT {
  @RegisterExtension final Rig rig = new Rig();

  private Node node;

  @Test
  void correctsDiscardsAndReplays() throws Exception {
    List<Node> nodes =
        rig.nodes()
            .ledger(rig.postgres())
            .handler(rig.recorder())
            .topic("archive", "1h")
            .topic("hopeless", 422)
            .topic("retry.max-delay", "1h")
            .set("baton.api.tokens.night-shift.token", "night")
            .set("baton.api.tokens.night-shift.role", "operate")
            .set("baton.api.tokens.shop.token", "shop")
            .set("baton.api.tokens.shop.role", "publish")
            .startAll("a", "b");
    node = nodes.get(0);
    rig.recorder().behave(call -> call.body().contains("bad") ? 422 : 200);

    correctsAStuckMessage();
    discardsThousands();
    correctsAndDeletesTheDead();
    replaysABatch();
    noOldBodyFollowsTheAnswerUnderTraffic();
    waitsForARunningCallOrATakeover(nodes);
  }

  private HttpResponse<String> send(
      String token, String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(node.uri("/api/topics/" + rig.topic() + path))
            .header("Authorization", "Bearer " + token)
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    return node.send(headers.length == 0 ? request : request.headers(headers));
  }

  private int status(String method, String path, String body) {
    return send("night", method, path, body).statusCode();
  }

  private JsonNode call(String method, String path, String body) {
    HttpResponse<String> answer = send("night", method, path, body);
    assertThat(answer.statusCode()).as("%s %s: %s", method, path, answer.body()).isEqualTo(200);
    return Api.json(answer);
  }

  private JsonNode get(String path) {
    return call("GET", path, "");
  }

  private void await(String path, String pointer, String value) {
    Rig.await(path + pointer + " to be " + value)
        .until(() -> Api.json(send("night", "GET", path, "")).at(pointer).asText().equals(value));
  }

  private List<Call> handled(String batchNo) {
    return rig.recorder().handled().stream()
        .map(done -> done.call())
        .filter(call -> batchNo.equals(call.batchNo()))
        .toList();
  }

  private void publish(String batchNo, int steps, String first) {
    List<Sent> messages = new ArrayList<>(List.of(new Sent(batchNo + "-1", batchNo, first)));
    IntStream.rangeClosed(2, steps).forEach(step -> messages.add(Sent.step(batchNo, step)));
    rig.producer().publish(messages);
  }

  private void correctsAStuckMessage() {
    publish("stuck", 3, "{\"bad\": 1.10}");
    await("/batch?batchNo=stuck", "/state", "parked");
    assertThat(get("/message?msgID=stuck-1").get("failedOn").asText()).isIn("a", "b");
    assertThat(send("night", "GET", "/message/content?msgID=stuck-1", "").body())
        .contains("\"batchNo\":\"stuck\"", "\"body\":{\"bad\": 1.10}");
    assertThat(send("shop", "PUT", "/message/body?msgID=stuck-1", "x").statusCode()).isEqualTo(403);

    assertThat(
            send(
                    "night",
                    "PUT",
                    "/message/body?msgID=stuck-1&reason=Ticket%207",
                    "a=b",
                    "Content-Type",
                    "application/x-www-form-urlencoded")
                .statusCode())
        .isEqualTo(200);
    await("/message?msgID=stuck-3", "/state", "handled");
    assertThat(handled("stuck")).map(Call::msgId).containsExactly("stuck-1", "stuck-2", "stuck-3");
    assertThat(handled("stuck").get(0).body()).isEqualTo("a=b");
    assertThat(send("night", "GET", "/message/body?msgID=stuck-1", "").body()).isEqualTo("a=b");
    assertThat(status("PUT", "/message/body?msgID=stuck-1", "late")).isEqualTo(409);
    JsonNode acts = get("/audit").get("items");
    assertThat(acts.at("/0/result").asText()).startsWith("refused: The message is finished");
    assertThat(acts.get(1).toString())
        .contains("\"night-shift\"", "\"correct\"", "stuck-1", "\"Ticket 7\"", "\"done\"");
  }

  private void discardsThousands() {
    publish("old", 2502, "bad");
    await("/message?msgID=old-2502", "/state", "waiting");
    assertThat(status("POST", "/batch/discard?batchNo=stuck&through=old-9", "")).isEqualTo(409);
    call("POST", "/pause", "");
    assertThat(
            call("POST", "/batch/discard?batchNo=old&through=old-2500", "")
                .get("discarded")
                .asInt())
        .isEqualTo(2500);
    call("POST", "/resume", "");
    await("", "/waiting", "0");
    assertThat(handled("old")).map(Call::msgId).containsExactly("old-2501", "old-2502");
    assertThat(get("").get("parked").asInt()).isZero();
    JsonNode page = get("/batch/messages?batchNo=old&after=2499&limit=2");
    assertThat(page.findValuesAsText("state")).containsExactly("discarded", "handled");
    assertThat(page.get("next").asText()).isEqualTo("2501");
  }

  private void correctsAndDeletesTheDead() {
    publish("dying", 1, "bad");
    await("/batch?batchNo=dying", "/state", "parked");
    call("POST", "/batch/skip?batchNo=dying&msgID=dying-1", "");
    for (String body : List.of("no id", "nor here")) {
      rig.producer().publishRaw(new BasicProperties(), body.getBytes(UTF_8));
    }
    Map<String, Object> longBatch = Map.of("msgID", "refused", "batchNo", "x".repeat(300));
    rig.producer()
        .publishRaw(new BasicProperties.Builder().headers(longBatch).build(), new byte[0]);
    await("", "/inDeadQueue", "4");
    assertThat(get("/message?msgID=refused").get("lastError").asText()).contains("batchNo");
    assertThat(send("shop", "POST", "/messages", "mended", "msgID", "dying-1").statusCode())
        .isEqualTo(409);

    call("PUT", "/message/body?msgID=dying-1", "mended");
    assertThat(call("POST", "/dead/redrive?diedOf=Skipped", "").get("redriven").asInt()).isOne();
    await("/message?msgID=dying-1", "/state", "handled");
    assertThat(handled("dying")).map(Call::body).containsExactly("mended");

    String deadId = get("/dead").at("/items/0/deadID").asText();
    call("PUT", "/message/body?deadID=" + deadId, "{}");
    assertThat(get("/message/content?deadID=" + deadId).get("body")).hasToString("{}");
    assertThat(status("DELETE", "/dead", "")).isEqualTo(400);
    assertThat(call("DELETE", "/dead?msgID=refused", "").get("deleted").asInt()).isOne();
    assertThat(
            call("DELETE", "/dead?deadID=" + get("/dead").at("/items/1/deadID").asText(), "")
                .get("deleted")
                .asInt())
        .isOne();
    assertThat(rig.broker().takeAll("baton." + rig.topic() + ".dead"))
        .as("in the queue itself")
        .map(left -> new String(left.getBody(), UTF_8))
        .containsExactly("{}");
  }

  private void replaysABatch() throws Exception {
    assertThat(status("POST", "/replay?since=yesterday", "")).isEqualTo(400);
    assertThat(status("POST", "/replay?since=2020-01-01T00:00:00Z&batchno=stuck", ""))
        .isEqualTo(400);
    try (Jmx jmx = node.jmx()) {
      Object[] arguments = {"2020-01-01T00:00:00Z", "", "stuck", "A new index"};
      String[] types =
          List.of(arguments).stream().map(one -> String.class.getName()).toArray(String[]::new);
      assertThat(
              jmx.server()
                  .invoke(jmx.only("org.apache.camel:type=topics,*"), "replay", arguments, types))
          .isEqualTo(3L);
    }
    rig.producer().publish(Sent.step("stuck", 4));
    await("/message?msgID=stuck-4", "/state", "handled");
    assertThat(
            handled("stuck").stream()
                .skip(3)
                .map(
                    call ->
                        call.msgId() + " " + call.position() + " " + call.header("batonReplay")))
        .containsExactly("stuck-1 4 true", "stuck-2 5 true", "stuck-3 6 true", "stuck-4 7 null");
    assertThat(get("/audit").at("/items/0").toString())
        .contains("\"jmx\"", "3 replayed", "A new index");
  }

  /** The messages are in a lane's cache, and some calls ahead of each one that is corrected. */
  private void noOldBodyFollowsTheAnswerUnderTraffic() {
    rig.recorder()
        .behave(
            call -> {
              Thread.sleep(20); // A handler that takes its time.
              return 200;
            });
    publish("busy", 150, "first");
    await("/message?msgID=busy-150", "/state", "waiting");
    Map<String, String> corrected = new HashMap<>();
    for (int step = 150; step > 0; step -= 7) {
      if (status("PUT", "/message/body?msgID=busy-" + step, "mended") == 200) {
        corrected.put("busy-" + step, "mended");
      }
    }
    await("/message?msgID=busy-150", "/state", "handled");
    assertThat(corrected).isNotEmpty();
    assertThat(handled("busy")).map(Call::position).isSorted().hasSize(150);
    assertThat(handled("busy"))
        .allMatch(call -> call.body().equals("mended") == corrected.containsKey(call.msgId()));
  }

  private void waitsForARunningCallOrATakeover(List<Node> nodes) throws Exception {
    Gate gate = new Gate(rig.recorder(), call -> call.body().equals("slow"));
    publish("held", 3, "slow");
    gate.awaitHolding(1);
    Node owner =
        nodes.stream()
            .filter(one -> one.id().equals(gate.held().get(0).node()))
            .findAny()
            .orElseThrow();
    node = nodes.get(1 - nodes.indexOf(owner));
    assertThat(status("POST", "/batch/discard?batchNo=held&through=held-2", "")).isEqualTo(409);

    CompletableFuture<Integer> answer =
        CompletableFuture.supplyAsync(() -> status("PUT", "/message/body?msgID=held-1", "mended"));
    await("/audit", "/items/0/act", "correct");
    owner.kill();
    assertThat(answer.get()).isEqualTo(200);
    await("/message?msgID=held-3", "/state", "handled");
    assertThat(handled("held")).map(Call::body).hasSize(3).startsWith("mended");
    assertThat(gate.held()).hasSize(1);
  }
}
