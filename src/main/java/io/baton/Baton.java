package io.baton;

import io.baton.app.CheckCommand;
import io.baton.config.Settings;
import io.baton.support.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;

/** Starts one node, or checks what it would start with. */
// Full class names for Baton's own beans leave the short ones to the user's.
@SpringBootApplication(
    proxyBeanMethods = false,
    nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class)
@EnableConfigurationProperties(Settings.class)
public class Baton {
  private static final String USAGE =
      """
      java -jar baton.jar [--setting=value ...]         starts a node
      java -jar baton.jar check [--setting=value ...]   checks its settings and routes
      docs/settings.md lists the settings.""";

  private static final Map<String, Object> DEFAULTS =
      Map.of(
          // RouteFiles loads the routes. Camel would add whatever it finds on the class path.
          "camel.main.routes-include-pattern", "false",
          // Each of these would repeat the report of a failed start, one with a stack trace.
          "logging.level.org.apache.camel.impl.engine.AbstractCamelContext", "off",
          "logging.level.org.springframework.boot.autoconfigure.logging", "warn",
          "logging.level.org.springframework.boot.web.servlet.context", "error",
          "logging.level.org.springframework.context.annotation", "error");

  public static void main(String[] args) {
    if (List.of(args).contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    boolean checking;
    try {
      checking = isCheck(args);
    } catch (Refusal e) {
      System.err.println(e.problem() + "\n" + e.cure());
      System.exit(1);
      return;
    }
    try {
      if (checking) {
        System.out.println(check(args));
        System.exit(0);
      }
      SpringApplication application = new SpringApplication(Baton.class);
      application.setDefaultProperties(DEFAULTS);
      application.run(args);
    } catch (RuntimeException reported) {
      // Spring Boot has logged it. A thread left by the failed start must not keep the JVM alive.
      System.exit(1);
    }
  }

  static String check(String... args) {
    Map<String, Object> defaults = new HashMap<>(DEFAULTS);
    defaults.put("logging.level.root", "warn");
    // It would warn that Camel has run for less than a second.
    defaults.put("logging.level.org.apache.camel.spring.boot.SpringBootCamelContext", "error");
    CheckCommand check = new CheckCommand(Baton.class);
    check.setDefaultProperties(defaults);
    return check.verdict(args);
  }

  /** Spring Boot would pass over a mistyped command, and start a node. */
  static boolean isCheck(String... args) {
    for (int i = 0; i < args.length; i++) {
      if (args[i].startsWith("--") || args[i].equals("check")) {
        continue;
      }
      // The word is not repeated where it may be a password.
      if (i > 0 && args[i - 1].matches("--[^=]+")) {
        throw new Refusal("Write " + args[i - 1] + "=VALUE, with no space.", USAGE);
      }
      throw new Refusal("'" + args[i].replaceFirst("=.*", "=...") + "' is not a command.", USAGE);
    }
    return List.of(args).contains("check");
  }
}
