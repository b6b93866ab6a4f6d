package io.baton.app;

import io.baton.support.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;

/** Does what the arguments of {@code java -jar baton.jar} ask for. */
public final class CommandLine {
  private static final String USAGE =
      """
      java -jar baton.jar [--setting=value ...]         starts a node
      java -jar baton.jar check [--setting=value ...]   checks its settings and routes
      java -jar baton.jar explain TOPIC FILE [--header=NAME=VALUE] [--property=NAME=VALUE] [--routing-key=KEY]
                                                        prints the ids that a message would get
      java -jar baton.jar --version                     prints the version
      docs/settings.md lists the settings.""";

  private final Class<?> application;

  /** Takes the class that is annotated as the Spring Boot application. */
  public CommandLine(Class<?> application) {
    this.application = application;
  }

  /** Returns once a node has started. Any other command, or a failure, ends the JVM. */
  @SuppressWarnings("SystemExitOutsideMain") // This is the body of main.
  public void run(String... args) {
    if (List.of(args).contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    if (List.of(args).contains("--version")) {
      System.out.println("Baton " + Version.fromManifest());
      return;
    }
    OfflineCommand command;
    try {
      command = command(args);
    } catch (Refusal e) {
      System.err.println(e.problem() + "\n" + e.cure());
      System.exit(1);
      return;
    }
    hideFlagsFromJmx();
    SettingsFile.use();
    try {
      if (command != null) {
        OfflineCommand.Answer answer = command.answer(args);
        System.out.println(answer.text());
        System.exit(answer.good() ? 0 : 1);
      }
      SpringApplication node = new SpringApplication(application);
      node.setDefaultProperties(Defaults.forStart());
      node.addInitializers(new TracingSwitch());
      node.run(args);
    } catch (RuntimeException reported) {
      // Spring Boot has logged it. A thread left by the failed start must not keep the JVM alive.
      System.exit(1);
    }
  }

  /** Null for a start. Spring Boot would pass over a mistyped command, and start a node. */
  @Nullable OfflineCommand command(String... args) {
    List<String> words = Stream.of(args).filter(arg -> !arg.startsWith("--")).toList();
    boolean explaining = !words.isEmpty() && words.get(0).equals("explain");
    if (explaining && words.size() == 3) {
      return new ExplainCommand(
          application, words.get(1), SampleMessage.of(words.get(2), List.of(args)));
    }
    for (int i = 0; i < args.length; i++) {
      if (args[i].startsWith("--") || args[i].equals("check")) {
        continue;
      }
      // The word is not repeated where it may be a password.
      if (i > 0 && args[i - 1].matches("--[^=]+")) {
        throw new Refusal("Write " + args[i - 1] + "=VALUE, with no space.", USAGE);
      }
      if (!explaining) {
        throw new Refusal("'" + args[i].replaceFirst("=.*", "=...") + "' is not a command.", USAGE);
      }
    }
    if (explaining) {
      throw new Refusal("The command explain takes a topic and a file.", USAGE);
    }
    return words.isEmpty() ? null : new CheckCommand(application);
  }

  /** The JVM's own MBean shows this property, and a flag in it may hold a password. */
  private static void hideFlagsFromJmx() {
    System.setProperty(
        "sun.java.command",
        System.getProperty("sun.java.command", "").replaceFirst("(?s) -.*", ""));
  }
}
