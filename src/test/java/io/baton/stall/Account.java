package io.baton.stall;

import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What one node says about why a topic's work is held up. */
public record Account(Node node, TestTopic topic) {
  /** The time within which a node must name the cause of a stall. */
  private static final Duration PROMISED = Duration.ofSeconds(30);

  public Api api() {
    return new Api(node, topic.name());
  }

  /** The problems in the topic's counts. */
  public List<String> problems() {
    JsonNode counts = api().read("");
    assertThat(counts.path("problems").isArray()).as("a list of problems in %s", counts).isTrue();
    return sentences(counts.path("problems"));
  }

  /** The topic's entry under {@code problems} or {@code warnings} in the details of readiness. */
  JsonNode health(String detail) {
    return Api.json(node.get("/actuator/health/readiness"))
        .requiredAt("/components/baton/details")
        .path(detail)
        .path(topic.name());
  }

  /** The topic's value of a metric, or NaN if it has none. */
  double metric(String name) {
    return node.get("/actuator/prometheus")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + "{") && line.contains(topic.name()))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .findFirst()
        .orElse(Double.NaN);
  }

  Object attribute(Jmx jmx, String name) {
    return jmx.attribute("org.apache.camel:type=topics,name=\"" + topic.name() + "\",*", name);
  }

  /** Waits until health, the counts and the metrics show a problem with all these fragments. */
  public void awaitProblem(String... fragments) {
    soon(node, "a problem with " + Arrays.toString(fragments))
        .atMost(PROMISED)
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              assertThat(sentences(health("problems")))
                  .as("problems in health")
                  .anySatisfy(problem -> assertThat(problem).contains(fragments));
              assertThat(problems())
                  .as("problems in the counts")
                  .anySatisfy(problem -> assertThat(problem).contains(fragments));
              assertThat(metric("baton_problems"))
                  .as("baton_problems")
                  .matches(count -> count >= 1);
            });
  }

  public void awaitNoProblem() {
    soon(node, "no problem")
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              assertThat(problems()).isEmpty();
              assertThat(health("problems").isMissingNode())
                  .as("the topic is left out of health's problems")
                  .isTrue();
              assertThat(metric("baton_problems")).as("baton_problems").isZero();
            });
  }

  /** The lines of the node's log that are warnings. */
  public List<String> loggedWarnings() {
    return node.log().lines().filter(line -> line.contains(" WARN ")).toList();
  }

  static List<String> sentences(JsonNode list) {
    List<String> sentences = new ArrayList<>();
    list.forEach(sentence -> sentences.add(sentence.asText()));
    return sentences;
  }
}
