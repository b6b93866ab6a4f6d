package io.baton.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.env.Environment;

class DefaultsTest {
  private static final class Empty {}

  private static SpringApplicationBuilder application() {
    return new SpringApplicationBuilder(Empty.class).web(WebApplicationType.NONE);
  }

  @Test
  void anotherApplicationGetsNoneOfThem() {
    try (var context = application().run()) {
      assertThat(Defaults.forStart().keySet())
          .contains("spring.datasource.url")
          .noneMatch(context.getEnvironment()::containsProperty);
    }
  }

  @Test
  void aFileOrAFlagOverridesOnlyWhatItSets(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("application.yaml"), "camel.main.name: mine");
    try (var context =
        application()
            .properties(Defaults.forStart())
            .run("--spring.config.additional-location=" + file, "--spring.flyway.enabled=true")) {
      Environment settings = context.getEnvironment();

      assertThat(settings.getProperty("camel.main.name")).isEqualTo("mine");
      assertThat(settings.getProperty("spring.flyway.enabled")).isEqualTo("true");
      assertThat(settings.getProperty("camel.main.shutdown-timeout")).isEqualTo("10");
    }
  }
}
