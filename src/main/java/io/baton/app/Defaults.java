package io.baton.app;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.config.YamlPropertiesFactoryBean;
import org.springframework.core.io.ClassPathResource;

/**
 * The settings of a standalone node that every other source overrides. Their file is not named
 * application.yaml, which Spring Boot would apply to any application with Baton on its class path.
 */
final class Defaults {
  private Defaults() {}

  static Map<String, Object> forStart() {
    YamlPropertiesFactoryBean yaml = new YamlPropertiesFactoryBean();
    yaml.setResources(new ClassPathResource("baton/standalone.yaml"));
    Map<String, Object> defaults = new HashMap<>();
    requireNonNull(yaml.getObject()).forEach((name, value) -> defaults.put(name.toString(), value));
    return defaults;
  }

  static Map<String, Object> forCheck() {
    Map<String, Object> defaults = forStart();
    defaults.put("logging.level.root", "warn");
    // It would warn that Camel has run for less than a second.
    defaults.put("logging.level.org.apache.camel.spring.boot.SpringBootCamelContext", "error");
    return defaults;
  }
}
