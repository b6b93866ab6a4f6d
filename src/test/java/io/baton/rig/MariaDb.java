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
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.mariadb.jdbc.Configuration;

/** A MariaDB or MySQL server: a private one, or the one that the user named. */
public final class MariaDb extends DatabaseServer {
  private static final String NAMED = "RIG_MARIADB_URL";

  /** Ignores case, accents and trailing spaces, none of which the ledger's keys may. */
  private static final List<String> OPTIONS =
      List.of(
          "--character-set-server=utf8mb4",
          "--collation-server=utf8mb4_general_ci",
          "--innodb-log-file-size=16M",
          MAX_CONNECTIONS);

  /** MySQL's default login needs this where there is no TLS. */
  private static final String MYSQL_LOGIN = "?allowPublicKeyRetrieval=true";

  private static MariaDb shared;

  private MariaDb(Database admin, Optional<Server> server) {
    super(admin, server);
  }

  /** A new, empty database on the server that all tests share. It is dropped when they end. */
  public static Database freshDatabase() {
    return shared().createDatabase(Rig.SHARED);
  }

  static synchronized MariaDb shared() {
    if (shared == null) {
      shared =
          Environment.variable(NAMED)
              .map(MariaDb::named)
              .orElseGet(() -> startPrivate(Rig.SHARED, Map.of(), Rig.sharedLog("mariadb")));
    }
    return shared;
  }

  static boolean canStartPrivate() {
    return Environment.variable(NAMED).isEmpty()
        || Environment.variable("RIG_MARIADB_SERVER").isPresent()
        || Environment.variable("RIG_MARIADB_IMAGE").isPresent();
  }

  private static MariaDb named(String given) {
    String url = given.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
    String form = NAMED + " must be like jdbc:mariadb://host/?user=name&password=secret";
    try {
      Configuration parts = Configuration.parse(url);
      if (parts == null) {
        throw new IllegalStateException(form);
      }
      return new MariaDb(login(url, parts.user(), parts.password()), Optional.empty());
    } catch (SQLException e) {
      throw new IllegalStateException(form, e);
    }
  }

  static MariaDb startPrivate(Scope scope, Map<String, String> environment, Path log) {
    int port = Loopback.freePort();
    String password = UUID.randomUUID().toString();
    Optional<String> image = Environment.variable("RIG_MARIADB_IMAGE");
    Server server =
        image.isPresent()
            ? inDocker(scope, image.get(), port, password, log)
            : local(scope, environment, port, password, log);
    String url = "jdbc:mariadb://" + Loopback.HOST + ":" + port + "/" + MYSQL_LOGIN;
    MariaDb mariaDb =
        new MariaDb(
            new Database(url, image.isPresent() ? "root" : USER, password), Optional.of(server));
    mariaDb.start();
    return mariaDb;
  }

  private static Server inDocker(Scope scope, String image, int port, String password, Path log) {
    List<String> arguments =
        new ArrayList<>(
            List.of(Server.publish(port, 3306), "--env=MARIADB_ROOT_PASSWORD=" + password, image));
    arguments.addAll(OPTIONS);
    return Server.docker(scope, "MariaDB", arguments, log);
  }

  private static Server local(
      Scope scope, Map<String, String> environment, int port, String password, Path log) {
    Path home = scope.folder("mariadb");
    Path program;
    try {
      program = Path.of(Environment.require("RIG_MARIADB_SERVER")).toRealPath();
      Files.writeString(
          home.resolve("user.sql"),
          """
          CREATE USER IF NOT EXISTS %1$s@'%2$s' IDENTIFIED BY '%3$s';
          GRANT ALL ON *.* TO %1$s@'%2$s' WITH GRANT OPTION;
          """
              .formatted(USER, Loopback.HOST, password));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The server itself may be in sbin or libexec.
    Path install = program.getParent().resolveSibling("bin").resolve("mariadb-install-db");
    boolean mySql = program.endsWith("mysqld");
    Child.run(
        mySql
            ? command(home, program, "--initialize")
            : command(home, install, "--skip-test-db", "--auth-root-authentication-method=socket"));
    ProcessBuilder serve =
        command(
            home,
            program,
            "--port=" + port,
            "--bind-address=" + Loopback.HOST,
            "--socket=mariadb.sock", // Relative, since a socket's path must be short.
            "--pid-file=mariadb.pid",
            "--init-file=" + home.resolve("user.sql"));
    serve.environment().putAll(environment);
    if (mySql) {
      serve.command().add("--mysqlx=OFF"); // Its second listener has a fixed port.
    }
    return Server.local(scope, "MariaDB", serve, log);
  }

  private static ProcessBuilder command(Path home, Path program, String... arguments) {
    List<String> line =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--no-defaults",
                "--datadir=" + home.resolve("data"),
                "--tmpdir=" + home,
                "--skip-name-resolve"));
    if (ROOT) {
      line.add("--user=root"); // It refuses to run as root unless it is told to.
    }
    line.addAll(OPTIONS);
    line.addAll(List.of(arguments));
    return new ProcessBuilder(line).directory(home.toFile());
  }

  /** A new database, with a user who has rights on it alone. Only such a user heeds read_only. */
  public Database createDatabaseWithUser() {
    Database database = createDatabase();
    String name = nameOf(database);
    database.execute("CREATE USER %s IDENTIFIED BY '%s'".formatted(name, database.password()));
    database.execute("GRANT ALL ON %s.* TO %<s".formatted(name));
    return new Database(database.url(), name, database.password());
  }

  @Override
  List<String> readOnly(boolean on) {
    return List.of("SET GLOBAL read_only = " + on);
  }

  @Override
  String drop(String name) {
    return "DROP DATABASE " + name;
  }
}
