package io.baton.operate;

import io.baton.node.Node;
import io.baton.node.TopicRunner;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.stereotype.Component;

/** Each topic's gauges, for /actuator/prometheus. */
@Component
final class Gauges implements MeterBinder {
  private final Node node;

  Gauges(Node node) {
    this.node = node;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (TopicRunner runner : node.topics()) {
      Gauge.builder("baton.consuming", () -> runner.isConsumed() ? 1 : 0)
          .description("1 if any node consumes the topic's intake, as far as this node knows")
          .tag("topic", runner.topic().name())
          .register(registry);
    }
  }
}
