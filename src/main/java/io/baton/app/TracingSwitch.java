package io.baton.app;

import io.baton.boot.TracingSettings;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.exporter.SpanExportingPredicate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Leaves OpenTelemetry out of a node that has no address for it. Spring Boot would build a tracer
 * because the classes are there, which takes time at the start and in each request.
 */
final class TracingSwitch implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static final String EXCLUDE = "spring.autoconfigure.exclude";

  private static final List<String> PARTS =
      List.of(
          "opentelemetry.OpenTelemetryAutoConfiguration",
          "logging.OpenTelemetryLoggingAutoConfiguration",
          "logging.otlp.OtlpLoggingAutoConfiguration",
          "tracing.MicrometerTracingAutoConfiguration",
          "tracing.NoopTracerAutoConfiguration",
          "tracing.OpenTelemetryTracingAutoConfiguration",
          "tracing.otlp.OtlpTracingAutoConfiguration",
          "tracing.prometheus.PrometheusExemplarsAutoConfiguration");

  @Override
  public void initialize(ConfigurableApplicationContext node) {
    ConfigurableEnvironment environment = node.getEnvironment();
    if (TracingSettings.isOn(environment)) {
      // Each probe, scrape and poll of the console would be a trace.
      SpanExportingPredicate noRequests = span -> span.getKind() != Span.Kind.SERVER;
      node.getBeanFactory().registerSingleton("batonSpanFilter", noRequests);
      return;
    }
    List<String> excluded =
        new ArrayList<>(
            Binder.get(environment).bind(EXCLUDE, Bindable.listOf(String.class)).orElse(List.of()));
    PARTS.forEach(part -> excluded.add("org.springframework.boot.actuate.autoconfigure." + part));
    environment
        .getPropertySources()
        .addFirst(new MapPropertySource("noTracing", Map.of(EXCLUDE, String.join(",", excluded))));
  }
}
