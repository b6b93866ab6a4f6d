package io.baton.operate;

import io.baton.broker.Broker;
import io.baton.ledger.Database;
import io.baton.runtime.Node;
import io.baton.runtime.TopicRunner;
import io.baton.support.Outage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.stereotype.Component;

/** Up while every topic could take work. The details say what is in the way. */
@Component("batonHealthIndicator")
final class BatonHealth implements HealthIndicator {
  private final Node node;
  private final Broker broker;
  private final Database database;

  BatonHealth(Node node, Broker broker, Database database) {
    this.node = node;
    this.broker = broker;
    this.database = database;
  }

  @Override
  public Health health() {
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
    return (ready ? Health.up() : Health.down())
        .withDetail("broker", state(broker.outage()))
        .withDetail("database", state(database.outage()))
        .withDetail("topics", topics)
        .withDetail("problems", problems)
        .withDetail("warnings", warnings)
        .build();
  }

  private static String state(Outage outage) {
    return outage.cause().map(cause -> "unavailable: " + cause).orElse("available");
  }
}
