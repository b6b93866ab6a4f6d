package io.baton.forms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import io.baton.demo.Call;
import io.baton.demo.Loopback;
import io.baton.demo.Producer;
import io.baton.demo.Recorder;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.stall.Waits;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One topic of a node, as its producers, its handler and its operator see it. */
public record Subject(Rig rig, NodePlan plan, String name, Producer producer, Recorder recorder) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static Subject add(Rig rig, NodePlan plan) {
    String name = rig.newTopic();
    Subject topic = new Subject(rig, plan, name, rig.newProducer(name), rig.newRecorder());
    return topic.set("handler", topic.recorder.url());
  }

  public Subject set(String setting, Object value) {
    plan.set("baton.topics." + name + "." + setting, value);
    return this;
  }

  public Subject pinned() {
    plan.set("baton.node.ip", Loopback.HOST);
    return set("strategy", "pinned").set("pinned-ip", Loopback.HOST);
  }

  /** The name of one of its routes or queues. */
  public String id(String part) {
    return "baton." + name + "." + part;
  }

  void publish(BasicProperties.Builder properties, byte[] body) {
    producer.publishRaw(properties.build(), body);
  }

  /** Lets messages gather in the intake, so that the broker then offers them all at once. */
  public void withIntakeStopped(Jmx jmx, Runnable work) {
    jmx.operateRoute(id("intake"), "stop");
    try {
      Rig.await("no consumer")
          .until(() -> rig.broker().withChannel(channel -> channel.consumerCount(id("in"))) == 0);
      work.run();
    } finally {
      jmx.operateRoute(id("intake"), "start");
    }
  }

  Call awaitHandled(String msgId) {
    return Rig.await(msgId + " handled")
        .until(
            () -> handled().filter(call -> call.msgId().equals(msgId)).toList(),
            calls -> !calls.isEmpty())
        .get(0);
  }

  /** The msgIDs that the handler has finished in a batch, in order. */
  List<String> handledIn(String batchNo) {
    return handled().filter(call -> batchNo.equals(call.batchNo())).map(Call::msgId).toList();
  }

  private Stream<Call> handled() {
    return recorder.handled().stream().map(Recorder.Handled::call);
  }

  /** Waits until the ledger has the message in this state, and returns what it says of it. */
  public JsonNode awaitState(Node node, String msgId, String state) {
    return json(
        Waits.soon(node, msgId + " " + state)
            .until(
                () -> node.get(api("/message?msgID=%s", msgId)),
                answer ->
                    answer.statusCode() != 404
                        && json(answer).path("state").asText().equals(state)));
  }

  void awaitDead(int count) {
    Rig.await(count + " dead").until(() -> rig.broker().readyMessages(id("dead")) >= count);
  }

  /** Waits for so many dead messages, and empties the queue. */
  public List<GetResponse> takeDead(int count) {
    awaitDead(count);
    List<GetResponse> taken = rig.broker().takeAll(id("dead"));
    assertThat(taken).hasSize(count);
    return taken;
  }

  public static String reason(GetResponse dead) {
    return String.valueOf(dead.getProps().getHeaders().get("batonReason"));
  }

  /** A call of the API. Each %s stands for a value, which is percent-encoded. */
  public String api(String call, String... values) {
    return "/api/topics/"
        + name
        + call.formatted(Arrays.stream(values).map(v -> URLEncoder.encode(v, UTF_8)).toArray());
  }

  public static JsonNode json(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    try {
      return JSON.readTree(answer.body());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
