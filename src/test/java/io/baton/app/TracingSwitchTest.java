package io.baton.app;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.mock.env.MockEnvironment;

class TracingSwitchTest {
  @ParameterizedTest
  @CsvSource({"'', true", "http://127.0.0.1/v1/traces, false"})
  void withoutTracingNoPartOfOpenTelemetryIsConfigured(String address, String enabled) {
    MockEnvironment settings =
        new MockEnvironment()
            .withProperty("management.otlp.tracing.endpoint", address)
            .withProperty("management.tracing.enabled", enabled)
            .withProperty("spring.autoconfigure.exclude[0]", "com.shop.Mine");
    GenericApplicationContext node = new GenericApplicationContext();
    node.setEnvironment(settings);

    new TracingSwitch().initialize(node);

    assertThat(settings.getProperty("spring.autoconfigure.exclude", String[].class))
        .contains("com.shop.Mine")
        .containsAll(
            ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.matches(".*(OpenTelemetry|Otlp[TL]|MicrometerTrac|Tracer).*"))
                .toList());
  }
}
