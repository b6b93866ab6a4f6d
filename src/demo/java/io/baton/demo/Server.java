package io.baton.demo;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A private server, local or in Docker, that keeps its ports and its data across a crash. */
public final class Server {
  private final Scope runs;
  private final String name;
  private final ProcessBuilder command;
  private final Path log;
  private final Consumer<Child> killer;
  private @Nullable Child process;

  private Server(
      Scope scope, String name, ProcessBuilder command, Path log, Consumer<Child> killer) {
    // A scope of its own keeps a restarted server alive until the clients opened since are closed.
    this.runs = scope.open(Scope::new);
    this.name = name;
    this.command = command;
    this.log = log;
    this.killer = killer;
  }

  /** A program that stays in the foreground. */
  public static Server local(Scope scope, String name, ProcessBuilder command, Path log) {
    return new Server(scope, name, command, log, Child::kill);
  }

  /** A container made by {@code docker create} with these arguments, removed with the scope. */
  public static Server docker(Scope scope, String name, List<String> arguments, Path log) {
    String container = "baton-" + Environment.uniqueSuffix();
    String[] remove = {"docker", "rm", "--force", "--volumes", container};
    List<String> create = new ArrayList<>(List.of("docker", "create", "--name", container));
    create.addAll(arguments);
    scope.open(() -> new Watchdog(remove));
    scope.<Resource>open(
        () -> {
          Child.run(new ProcessBuilder(create));
          return () -> Child.run(new ProcessBuilder(remove));
        });
    return new Server(
        scope,
        name,
        new ProcessBuilder("docker", "start", "--attach", container),
        log,
        attached -> {
          Child.run(new ProcessBuilder("docker", "kill", container));
          attached.awaitExit();
        });
  }

  /** The argument of {@code docker create} that offers a container's port on loopback only. */
  public static String publish(int port, int containerPort) {
    return "--publish=" + Loopback.HOST + ":" + port + ":" + containerPort;
  }

  /** Starts the server, and returns once it {@code answers}. */
  public void start(BooleanSupplier answers) {
    if (process != null && process.isAlive()) {
      throw new IllegalStateException(name + " is already running.");
    }
    process = runs.open(() -> new Child(name, command, log));
    process.await("answering", answers);
  }

  /** Sends SIGINT, if the server is running, and waits for it to end. */
  public void interrupt() {
    if (process != null && process.isAlive()) {
      process.signal("INT");
      process.awaitExit();
    }
  }

  /** Ends the server as {@code kill -9} does. */
  public void kill() {
    if (process == null) {
      throw new IllegalStateException(name + " was never started.");
    }
    killer.accept(process);
  }
}
