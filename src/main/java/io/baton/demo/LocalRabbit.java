package io.baton.demo;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Sets up an installed RabbitMQ so that it shares no file, port or name with another broker. */
final class LocalRabbit {
  private static final String CONFIG =
      """
      listeners.tcp.1 = 127.0.0.1:%d
      management.tcp.ip = 127.0.0.1
      management.tcp.port = %d
      distribution.listener.interface = 127.0.0.1
      log.console = true
      log.console.use_colors = off
      log.file = false
      """;

  private LocalRabbit() {}

  static Server prepare(Scope scope, Path script, int amqpPort, int managementPort, Path log) {
    Path home = scope.folder("rabbitmq");
    try {
      Files.writeString(home.resolve("rabbitmq.conf"), CONFIG.formatted(amqpPort, managementPort));
      Files.writeString(home.resolve("enabled_plugins"), "[rabbitmq_management].\n");
      Files.writeString(home.resolve("rabbitmq-env.conf"), "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // Left to itself, Erlang starts its port mapper as a daemon, which would outlive the run.
    int mapperPort = Loopback.freePort();
    ProcessBuilder mapper = command(home, script, mapperPort, "sh", "-c", "exec epmd");
    scope.open(() -> new Child("epmd", mapper, log)).await("listening", () -> listens(mapperPort));
    return Server.local(
        scope, "RabbitMQ", command(home, script, mapperPort, script.toString()), log);
  }

  private static ProcessBuilder command(Path home, Path script, int mapperPort, String... line) {
    ProcessBuilder command = new ProcessBuilder(line).directory(home.toFile());
    Map<String, String> env = command.environment();
    env.keySet().removeIf(name -> name.startsWith("RABBITMQ_") || name.startsWith("ERL_"));
    // A conda environment keeps the matching Erlang beside the script.
    env.put("PATH", script.getParent() + File.pathSeparator + env.getOrDefault("PATH", ""));
    env.put("HOME", home.toString());
    env.put("ERL_CRASH_DUMP_SECONDS", "0");
    env.put("ERL_EPMD_ADDRESS", Loopback.HOST);
    env.put("ERL_EPMD_PORT", Integer.toString(mapperPort));
    // These also reach the short-lived Erlang nodes that the broker starts while it boots.
    env.put("ERL_AFLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}");
    env.put("RABBITMQ_NODENAME", "baton@localhost");
    env.put("RABBITMQ_DIST_PORT", Integer.toString(Loopback.freePort()));
    env.put("RABBITMQ_CONF_ENV_FILE", home.resolve("rabbitmq-env.conf").toString());
    env.put("RABBITMQ_CONFIG_FILE", home.resolve("rabbitmq.conf").toString());
    env.put("RABBITMQ_ADVANCED_CONFIG_FILE", home.resolve("advanced.config").toString());
    env.put("RABBITMQ_ENABLED_PLUGINS_FILE", home.resolve("enabled_plugins").toString());
    env.put("RABBITMQ_MNESIA_BASE", home.resolve("data").toString());
    env.put("RABBITMQ_LOG_BASE", home.resolve("log").toString());
    // Schedulers that spin, or are bound to a core, starve the nodes on a small machine.
    env.put("RABBITMQ_SCHEDULER_BIND_TYPE", "u");
    env.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+B i +sbwt none +sbwtdcpu none +sbwtdio none");
    // Makes the script exec the broker, so that a signal to the child reaches the broker itself.
    env.put("RUNNING_UNDER_SYSTEMD", "true");
    return command;
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket()) {
      socket.connect(Loopback.address(port));
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }
}
