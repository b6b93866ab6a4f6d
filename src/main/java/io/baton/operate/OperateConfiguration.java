package io.baton.operate;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.converter.json.Jackson2ObjectMapperBuilder;

/** What shows the topics in JMX, the metrics and health. */
@Import({
  Lookup.class,
  Acts.class,
  Operations.class,
  MessageOperations.class,
  RepairOperations.class,
  DeadOperations.class,
  Services.class,
  Meters.class,
  TopicBeans.class,
  NodeHealth.class,
  OperateConfiguration.WithActuator.class
})
public class OperateConfiguration {
  /** An application's own mapper may spell names and times differently. */
  static ObjectMapper json() {
    return Jackson2ObjectMapperBuilder.json()
        .featuresToDisable(
            SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
            SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
        .build();
  }

  @ConditionalOnClass(HealthIndicator.class)
  static class WithActuator {
    @Bean
    HealthIndicator batonHealthIndicator(NodeHealth health) {
      return () -> {
        NodeHealth.Report report = health.report();
        return Health.status(report.status()).withDetails(report.details()).build();
      };
    }
  }
}
