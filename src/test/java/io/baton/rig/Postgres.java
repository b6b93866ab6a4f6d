package io.baton.rig;

import io.baton.demo.Child;
import io.baton.demo.Database;
import io.baton.demo.Environment;
import io.baton.demo.Loopback;
import io.baton.demo.Scope;
import io.baton.demo.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import org.postgresql.Driver;

/** A PostgreSQL server: a private one, or the one that the user named. */
public final class Postgres extends DatabaseServer {
  private static final String NAMED = "RIG_POSTGRES_URL";

  private static Postgres shared;

  private Postgres(Database admin, Optional<Server> server) {
    super(admin, server);
  }

  /** A new, empty database on the server that all tests share. It is dropped when they end. */
  public static Database freshDatabase() {
    return shared().createDatabase(Rig.SHARED);
  }

  static synchronized Postgres shared() {
    if (shared == null) {
      shared =
          Environment.variable(NAMED)
              .map(Postgres::named)
              .orElseGet(() -> startPrivate(Rig.SHARED, Map.of(), Rig.sharedLog("postgres")));
    }
    return shared;
  }

  static boolean canStartPrivate() {
    return Environment.variable(NAMED).isEmpty()
        || Environment.variable("RIG_POSTGRES_SERVER").isPresent()
        || Environment.variable("RIG_POSTGRES_IMAGE").isPresent();
  }

  private static Postgres named(String url) {
    Properties parts = Driver.parseURL(url, null);
    if (parts == null) {
      throw new IllegalStateException(
          NAMED + " must be like jdbc:postgresql://host/postgres?user=");
    }
    return new Postgres(
        login(url, parts.getProperty("user"), parts.getProperty("password")), Optional.empty());
  }

  static Postgres startPrivate(Scope scope, Map<String, String> environment, Path log) {
    int port = Loopback.freePort();
    String password = UUID.randomUUID().toString();
    Server server =
        Environment.variable("RIG_POSTGRES_IMAGE")
            .map(image -> inDocker(scope, image, port, password, log))
            .orElseGet(() -> local(scope, environment, port, password, log));
    String url = "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/postgres";
    Postgres postgres = new Postgres(new Database(url, USER, password), Optional.of(server));
    postgres.start();
    // A clean stop frees the shared memory that a kill would leave with the kernel.
    scope.onClose(server::interrupt);
    return postgres;
  }

  private static Server inDocker(Scope scope, String image, int port, String password, Path log) {
    List<String> arguments =
        List.of(
            Server.publish(port, 5432),
            "--env=POSTGRES_USER=" + USER,
            "--env=POSTGRES_PASSWORD=" + password,
            image,
            MAX_CONNECTIONS);
    return Server.docker(scope, "PostgreSQL", arguments, log);
  }

  private static Server local(
      Scope scope, Map<String, String> environment, int port, String password, Path log) {
    Path home = scope.folder("postgres");
    Path program;
    try {
      program = Path.of(Environment.require("RIG_POSTGRES_SERVER")).toRealPath();
      Files.writeString(home.resolve("password"), password);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (ROOT) {
      Child.run(new ProcessBuilder("chown", "-R", "nobody", home.toString()));
    }
    Child.run(
        command(
            home,
            program.resolveSibling("initdb"),
            "--username=" + USER,
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync"));
    ProcessBuilder serve =
        command(
            home,
            program,
            "--port=" + port,
            "--listen_addresses=" + Loopback.HOST,
            "--unix_socket_directories=",
            MAX_CONNECTIONS);
    // They are set after the change of user, or a preloaded library would make its files as root.
    List<String> env = new ArrayList<>(List.of("env"));
    environment.forEach((name, value) -> env.add(name + "=" + value));
    serve.command().addAll(serve.command().indexOf(program.toString()), env);
    return Server.local(scope, "PostgreSQL", serve, log);
  }

  private static ProcessBuilder command(Path home, Path program, String... arguments) {
    List<String> line = new ArrayList<>();
    if (ROOT) { // PostgreSQL refuses to run as root. Unlike su, setpriv leaves no process between.
      line.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    line.add(program.toString());
    line.addAll(List.of(arguments));
    ProcessBuilder command = new ProcessBuilder(line).directory(home.toFile());
    command.environment().keySet().removeIf(name -> name.startsWith("PG"));
    command.environment().put("PGDATA", home.resolve("data").toString());
    command.environment().put("LC_ALL", "C");
    return command;
  }

  @Override
  List<String> readOnly(boolean on) {
    return List.of(
        "ALTER SYSTEM SET default_transaction_read_only = " + on, "SELECT pg_reload_conf()");
  }

  @Override
  String drop(String name) {
    return "DROP DATABASE " + name + " WITH (FORCE)";
  }
}
