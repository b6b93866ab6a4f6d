package io.baton.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.rig.Rig;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;

/**
 * Makes every call of a node's HTTP API, and notes the fields of the answers. The parameters come
 * from the description that the node serves, which OpenApiTest holds to the controllers.
 */
final class HttpFace {
  private final Set<String> entries = new TreeSet<>();
  private final Showcase showcase;

  private HttpFace(Showcase showcase) {
    this.showcase = showcase;
  }

  static Set<String> of(Showcase showcase) throws IOException {
    HttpFace face = new HttpFace(showcase);
    face.awaitParkedBatches();
    face.askQuestions();
    face.giveOrders();
    face.noteTheFormOfErrors();
    face.noteParameters();
    return face.entries;
  }

  static HttpRequest.Builder request(Showcase showcase, String method, String target) {
    return HttpRequest.newBuilder(showcase.node().uri(target))
        .header("Authorization", "Bearer " + Showcase.TOKEN)
        .method(method, HttpRequest.BodyPublishers.noBody());
  }

  private void awaitParkedBatches() {
    Rig.await("one batch handled and two parked")
        .untilAsserted(
            () -> {
              JsonNode counts = Topic.json(send("GET", showcase.claim().path("")));
              assertThat(counts.path("handled").asInt()).as("handled in %s", counts).isOne();
              assertThat(counts.path("parked").asInt()).as("parked in %s", counts).isEqualTo(2);
            });
  }

  private void askQuestions() {
    Topic topic = showcase.claim();
    call("GET", "/actuator/health/liveness");
    call("GET", "/actuator/health/readiness");
    call("GET", "/api/topics");
    call("GET", topic.path(""));
    call("GET", topic.path("/nodes"));
    call("GET", topic.path("/message?msgID=fine-1"));
    call("GET", topic.path("/batch?batchNo=stuck"));
    call("GET", topic.path("/batch?batchNo=gap"));
    call("GET", topic.path("/batches?state=parked"));
    for (String page : Set.of("/", "/openapi.yaml", "/actuator/health", "/actuator/prometheus")) {
      note("GET " + page, send("GET", page));
    }
  }

  /** During the pause, the batch that skips its gap keeps a head for the answer to show. */
  private void giveOrders() {
    Topic topic = showcase.claim();
    call("POST", topic.path("/pause"));
    call("POST", topic.path("/batch/skip-gap?batchNo=gap&missing=1"));
    call("POST", topic.path("/resume"));
    call("POST", topic.path("/batch/retry?batchNo=stuck"));
    call("POST", topic.path("/batch/skip?batchNo=stuck&msgID=stuck-1"));
    Rig.await("the skipped message in the dead queue").until(() -> listsADeadMessage(topic));
    call("GET", topic.path("/dead"));
    call("POST", topic.path("/dead/redrive?msgID=stuck-1"));
    call("POST", showcase.pinned().path("/pin?ip=" + Showcase.IP));
    String publish = showcase.pinned().path("/messages");
    note(
        "POST " + publish,
        showcase.node().send(request(showcase, "POST", publish).header("msgID", "posted")));
  }

  private boolean listsADeadMessage(Topic topic) {
    return Topic.json(send("GET", topic.path("/dead"))).findParent("msgID") != null;
  }

  private void noteTheFormOfErrors() throws IOException {
    HttpResponse<String> answer = send("GET", showcase.claim().path("/message?msgID=unknown"));
    noteFields(
        "error " + answer.statusCode() + " answers ", new ObjectMapper().readTree(answer.body()));
  }

  private void noteParameters() {
    JsonNode description =
        new ObjectMapper().valueToTree(new Yaml().load(send("GET", "/openapi.yaml").body()));
    for (var path : description.path("paths").properties()) {
      for (var method : path.getValue().properties()) {
        if (method.getKey().equals("parameters")) {
          continue;
        }
        String call = method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey();
        Stream.of(path.getValue(), method.getValue())
            .flatMap(holder -> holder.path("parameters").valueStream())
            .map(
                one ->
                    one.has("$ref") ? description.at(one.get("$ref").asText().substring(1)) : one)
            .filter(one -> !one.path("in").asText().equals("path"))
            .map(one -> one.path("in").asText() + " " + one.path("name").asText())
            .forEach(parameter -> entries.add(call + " takes " + parameter));
      }
    }
  }

  /** A call that fails adds no entry, so the test lists it among those that are missing. */
  private void call(String method, String target) {
    String call = method + " " + target.replaceFirst("\\?.*", "");
    HttpResponse<String> answer = send(method, target);
    if (note(call, answer)) {
      noteFields(call + " answers ", Topic.json(answer));
    }
  }

  private boolean note(String call, HttpResponse<String> answer) {
    boolean succeeded = answer.statusCode() / 100 == 2;
    if (succeeded) {
      entries.add(showcase.general(call));
    } else {
      System.err.println(call + " answered " + answer.statusCode() + ": " + answer.body());
    }
    return succeeded;
  }

  private void noteFields(String prefix, JsonNode object) {
    for (var field : object.properties()) {
      String name = prefix + field.getKey();
      entries.add(showcase.general(name));
      noteFields(name + ".", field.getValue());
      if (field.getValue().isArray()) {
        field.getValue().forEach(item -> noteFields(name + "[].", item));
      }
    }
  }

  private HttpResponse<String> send(String method, String target) {
    return showcase.node().send(request(showcase, method, target));
  }
}
