package io.baton.app;

import java.util.Map;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.web.ServerProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** A command that builds a node as a start does, opens no port or connection, and then ends. */
abstract class OfflineCommand extends SpringApplication {
  /** These win over the user's settings. Each would open a port or a connection. */
  private static final Map<String, Object> OFFLINE =
      Map.of(
          "spring.main.web-application-type", "none",
          "spring.flyway.enabled", "false",
          "spring.sql.init.mode", "never",
          "camel.main.auto-startup", "false",
          "camel.component.spring-rabbitmq.lazy-start-producer", "true");

  /** What the command prints, and whether its exit status says that all is well. */
  record Answer(String text, boolean good) {}

  private Answer answer = new Answer("", false);

  /** Without a web server, Spring Boot would not bind its settings. */
  @EnableConfigurationProperties(ServerProperties.class)
  private static final class Server {}

  OfflineCommand(Class<?> node) {
    super(node, Server.class);
  }

  /** Does the command's own work, once the settings are bound and the route files are loaded. */
  abstract Answer on(ApplicationContext node);

  /** Throws after logging what is wrong with the settings or routes. */
  Answer answer(String... args) {
    setRegisterShutdownHook(false);
    setDefaultProperties(Defaults.forCheck());
    addInitializers(new TracingSwitch());
    try {
      run(args);
    } catch (AbandonedRunException done) {
      done.getApplicationContext().close();
    }
    return answer;
  }

  @Override
  protected void configureEnvironment(ConfigurableEnvironment environment, String[] args) {
    super.configureEnvironment(environment, args);
    environment.getPropertySources().addFirst(new MapPropertySource("offline", OFFLINE));
  }

  @Override
  protected void afterRefresh(ConfigurableApplicationContext context, ApplicationArguments args) {
    answer = on(context);
    // Before Spring Boot calls the runners, which are the node and perhaps the user's own.
    throw new AbandonedRunException(context);
  }
}
