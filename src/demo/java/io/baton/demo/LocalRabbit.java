package io.baton.demo;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.UUID;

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

  private final Scope scope;
  private final Path script;
  private final int members;
  private final Path home;
  private final int mapperPort = Loopback.freePort();

  /** Starts the port mapper that the members share. Two members or more form a cluster. */
  LocalRabbit(Scope scope, int members, Path log) {
    this.scope = scope;
    this.members = members;
    script = Path.of(Environment.require("RIG_RABBITMQ_SERVER")).toAbsolutePath();
    home = scope.folder("rabbitmq");
    write("enabled_plugins", "[rabbitmq_management].\n");
    write("rabbitmq-env.conf", "");
    // Members that start side by side would race to make the cookie.
    Path cookie = write(".erlang.cookie", UUID.randomUUID().toString());
    Child.run(new ProcessBuilder("chmod", "400", cookie.toString()));
    // Left to itself, Erlang starts its port mapper as a daemon, which would outlive the run.
    ProcessBuilder mapper = command(0, "sh", "-c", "exec epmd");
    scope.open(() -> new Child("epmd", mapper, log)).await("listening", () -> listens(mapperPort));
  }

  Server prepare(int member, int amqpPort, int managementPort, Path log) {
    StringBuilder config = new StringBuilder(CONFIG.formatted(amqpPort, managementPort));
    if (members > 1) {
      config.append("cluster_formation.peer_discovery_backend = classic_config\n");
      for (int peer = 0; peer < members; peer++) {
        config.append("cluster_formation.classic_config.nodes." + peer + " = " + name(peer) + "\n");
      }
    }
    write(member + ".conf", config.toString());
    return Server.local(scope, "RabbitMQ", command(member, script.toString()), log);
  }

  /** Gives the first member an MQTT listener from its next start on, and returns the port. */
  int enableMqtt() {
    int port = Loopback.freePort();
    write("enabled_plugins", "[rabbitmq_management, rabbitmq_mqtt].\n");
    write("0.conf", "mqtt.listeners.tcp.1 = 127.0.0.1:" + port + "\n", StandardOpenOption.APPEND);
    return port;
  }

  /** Runs rabbitmqctl against a member. */
  void control(int member, List<String> arguments) {
    ProcessBuilder command =
        command(0, script.resolveSibling("rabbitmqctl").toString(), "--node", name(member));
    command.command().addAll(arguments);
    Child.run(command);
  }

  private static String name(int member) {
    return "baton" + member + "@localhost";
  }

  private Path write(String file, String text, OpenOption... options) {
    try {
      return Files.writeString(home.resolve(file), text, options);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder command(int member, String... line) {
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
    env.put("RABBITMQ_NODENAME", name(member));
    env.put("RABBITMQ_DIST_PORT", Integer.toString(Loopback.freePort()));
    env.put("RABBITMQ_CONF_ENV_FILE", home.resolve("rabbitmq-env.conf").toString());
    env.put("RABBITMQ_CONFIG_FILE", home.resolve(member + ".conf").toString());
    env.put("RABBITMQ_ADVANCED_CONFIG_FILE", home.resolve("advanced.config").toString());
    env.put("RABBITMQ_ENABLED_PLUGINS_FILE", home.resolve("enabled_plugins").toString());
    env.put("RABBITMQ_MNESIA_BASE", home.resolve("data" + member).toString());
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
