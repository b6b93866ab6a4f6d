package io.baton.operate;

import io.baton.broker.Broker;
import io.baton.ledger.Database;
import io.baton.runtime.Node;
import io.baton.runtime.TopicRunner;
import io.baton.support.Outage;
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
    }
    return (ready ? Health.up() : Health.down())
        .withDetail("broker", state(broker.outage()))
        .withDetail("database", state(database.outage()))
        .withDetail("topics", topics)
        .build();
  }

  private static String state(Outage outage) {
    return outage.cause().map(cause -> "unavailable: " + cause).orElse("available");
  }
}
