package io.baton.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.demo.Producer;
import io.baton.demo.Recorder;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.net.http.HttpResponse;

/** One of several topics on a test's nodes, as its producer, handler and operator see it. */
record Topic(String name, NodePlan plan, Producer producer, Recorder recorder) {

  /** Adds a new topic to the plan, with a recorder of its own as the handler. */
  static Topic add(Rig rig, NodePlan plan) {
    String name = rig.newTopic();
    Recorder recorder = rig.newRecorder();
    return new Topic(name, plan, rig.newProducer(name), recorder).set("handler", recorder.url());
  }

  Topic set(String setting, Object value) {
    plan.set("baton.topics." + name + "." + setting, value);
    return this;
  }

  /** The id of one of this topic's routes or steps. */
  String id(String part) {
    return "baton." + name + "." + part;
  }

  String path(String call) {
    return "/api/topics/" + name + call;
  }

  JsonNode get(Node node, String call) {
    return json(node.get(path(call)));
  }

  JsonNode post(Node node, String call) {
    return json(node.post(path(call)));
  }

  /** Waits until a field of the topic's counts and state has this value on the node. */
  void await(Node node, String field, Object value) {
    Rig.await(field + " of " + name + " on " + node.id())
        .untilAsserted(
            () -> assertThat(get(node, "").path(field).asText()).isEqualTo(value.toString()));
  }

  /** Waits until all that was published is handled, and judges the run. */
  Verdict awaitVerdict() {
    return Rig.awaitVerdict(producer.confirmed(), recorder);
  }

  /** The body of an answer, which must be a success. */
  static JsonNode json(HttpResponse<String> answer) {
    assertThat(answer.statusCode())
        .as("%s %s: %s", answer.request().method(), answer.uri(), answer.body())
        .isBetween(200, 299);
    try {
      return new ObjectMapper().readTree(answer.body());
    } catch (JsonProcessingException e) {
      throw new AssertionError(answer.uri() + " did not answer with JSON: " + answer.body(), e);
    }
  }
}
