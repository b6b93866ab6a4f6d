package io.baton;

import io.baton.topic.Settings;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;

/** Starts one node. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(Settings.class)
public class Baton {
  public static void main(String[] args) {
    SpringApplication application = new SpringApplication(Baton.class);
    application.setDefaultProperties(
        Map.of(
            // RouteFiles loads the routes. Camel would add whatever it finds on the class path.
            "camel.main.routes-include-pattern", "false",
            // Each of these would repeat the report of a failed start, one with a stack trace.
            "logging.level.org.apache.camel.impl.engine.AbstractCamelContext", "off",
            "logging.level.org.springframework.boot.autoconfigure.logging", "warn",
            "logging.level.org.springframework.boot.web.servlet.context", "error"));
    try {
      application.run(args);
    } catch (RuntimeException reported) {
      // Spring Boot has logged it. A thread left by the failed start must not keep the JVM alive.
      System.exit(1);
    }
  }
}
