package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.rig.Node;
import io.baton.rig.Rig;
import java.net.http.HttpResponse;
import java.time.Duration;

/** A topic's HTTP API on one node. Paths are relative to the topic's. */
public record Api(Node node, String topic) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public HttpResponse<String> get(String path) {
    return node.get("/api/topics/" + topic + path);
  }

  public HttpResponse<String> post(String path) {
    return node.post("/api/topics/" + topic + path);
  }

  public JsonNode read(String path) {
    HttpResponse<String> response = get(path);
    assertThat(response.statusCode()).as("GET %s: %s", path, response.body()).isEqualTo(200);
    return json(response);
  }

  public long count(String name) {
    return read("").required(name).asLong();
  }

  public void awaitCount(String name, long expected) {
    Rig.await(expected + " " + name)
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(() -> assertThat(count(name)).isEqualTo(expected));
  }

  public static JsonNode json(HttpResponse<String> response) {
    try {
      return JSON.readTree(response.body());
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + response.body(), e);
    }
  }
}
