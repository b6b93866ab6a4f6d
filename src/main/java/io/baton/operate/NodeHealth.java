package io.baton.operate;

import io.baton.broker.Broker;
import io.baton.ledger.Database;
import io.baton.runtime.Node;
import io.baton.runtime.TopicRunner;
import io.baton.support.Outage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Up while every topic could take work. The details say what is in the way. */
final class NodeHealth {
  /** With the names that Spring Boot's health has for them. */
  record Report(String status, Map<String, Object> details) {}

  private final Node node;
  private final Broker broker;
  private final Database database;

  NodeHealth(Node node, Broker broker, Database database) {
    this.node = node;
    this.broker = broker;
    this.database = database;
  }

  Report report() {
    Map<String, String> topics = new TreeMap<>();
    Map<String, List<String>> problems = new TreeMap<>();
    Map<String, List<String>> warnings = new TreeMap<>();
    boolean ready = true;
    for (TopicRunner runner : node.topics()) {
      Optional<String> whyNotReady = runner.whyNotReady();
      topics.put(
          runner.topic().name(),
          whyNotReady.orElse("ready")
              + runner
                  .running()
                  .flatMap(topic -> topic.cluster().leadership())
                  .map(lead -> "; " + lead.describe())
                  .orElse(""));
      ready &= whyNotReady.isEmpty();
      problems.put(runner.topic().name(), runner.problems());
      runner
          .running()
          .ifPresent(topic -> warnings.put(topic.topic().name(), topic.health().warnings()));
    }
    problems.values().removeIf(List::isEmpty);
    warnings.values().removeIf(List::isEmpty);
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("broker", state(broker.outage()));
    details.put("database", state(database.outage()));
    details.put("topics", topics);
    details.put("problems", problems);
    details.put("warnings", warnings);
    return new Report(ready ? "UP" : "DOWN", details);
  }

  private static String state(Outage outage) {
    return outage.cause().map(cause -> "unavailable: " + cause).orElse("available");
  }
}
