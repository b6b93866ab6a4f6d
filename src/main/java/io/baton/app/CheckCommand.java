package io.baton.app;

import io.baton.config.Settings;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.runtime.RouteChecks;
import java.util.Map;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.web.ServerProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** The command {@code check}: builds a node as a start does, and runs nothing of it. */
public final class CheckCommand extends SpringApplication {
  /** These win over the user's settings. Each would open a port or a connection. */
  private static final Map<String, Object> OFFLINE =
      Map.of(
          "spring.main.web-application-type", "none",
          "spring.flyway.enabled", "false",
          "spring.sql.init.mode", "never",
          "camel.main.auto-startup", "false",
          "camel.component.spring-rabbitmq.lazy-start-producer", "true");

  private String summary = "";

  /** Without a web server, Spring Boot would not bind its settings. */
  @EnableConfigurationProperties(ServerProperties.class)
  private static final class Server {}

  public CheckCommand(Class<?> node) {
    super(node, Server.class);
    setRegisterShutdownHook(false);
  }

  /** Returns one line on what was checked. Throws after logging what is wrong. */
  public String verdict(String... args) {
    try {
      run(args);
    } catch (AbandonedRunException done) {
      done.getApplicationContext().close();
    }
    return summary;
  }

  @Override
  protected void configureEnvironment(ConfigurableEnvironment environment, String[] args) {
    super.configureEnvironment(environment, args);
    environment.getPropertySources().addFirst(new MapPropertySource("check", OFFLINE));
  }

  @Override
  protected void afterRefresh(ConfigurableApplicationContext context, ApplicationArguments args) {
    Settings settings = context.getBean(Settings.class);
    Routes routes = context.getBean(Routes.class);
    routes.requireOneConsumerEach();
    context.getBean(RouteChecks.class).requireHandlers();
    routes.warnOfDeadEnds();
    settings.allTopics().forEach(routes::instantiateAll);
    summary =
        "OK: %s and %s in %s."
            .formatted(
                count(settings.topics().size(), "topic"),
                count(context.getBean(RouteFiles.class).count(), "route file"),
                settings.routes().toAbsolutePath().normalize());
    // Before Spring Boot calls the runners, which are the node and perhaps the user's own.
    throw new AbandonedRunException(context);
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
