package io.baton.rig;

import io.baton.demo.Database;
import io.baton.demo.Environment;
import io.baton.demo.Scope;
import io.baton.demo.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** A database server of any make: a private one, or the one that the user named. */
public abstract class DatabaseServer {
  static final String USER = "baton";
  static final boolean ROOT = System.getProperty("user.name").equals("root");

  /** Room for the pools of several nodes, and of those that a test has just killed. */
  static final String MAX_CONNECTIONS = "--max_connections=300";

  private final Database admin;
  private final Optional<Server> server;

  DatabaseServer(Database admin, Optional<Server> server) {
    this.admin = admin;
    this.server = server;
  }

  /** The statement that drops a database, whoever still uses it. */
  abstract String drop(String name);

  /** The statements that make a private server refuse writes, or take them again. */
  abstract List<String> readOnly(boolean on);

  /** Takes the password out of a URL, which goes on a node's command line. */
  static Database login(String url, String user, String password) {
    return new Database(
        url.replaceFirst("(?<=[?&])password=[^&]*&?", ""),
        user == null ? System.getProperty("user.name") : user,
        password == null ? "" : password);
  }

  /** A new, empty database. On a private server it goes when the server does. */
  public Database createDatabase() {
    String name = "baton_" + Environment.uniqueSuffix();
    admin.execute("CREATE DATABASE " + name);
    String url = admin.url().replaceFirst("(//[^/?]*)[^?]*", "$1/" + name);
    return new Database(url, admin.user(), admin.password());
  }

  Database createDatabase(Scope scope) {
    Database database = createDatabase();
    if (server.isEmpty()) {
      scope.onClose(() -> admin.execute(drop(nameOf(database))));
    }
    return database;
  }

  static String nameOf(Database database) {
    return database.url().replaceFirst(".*?//[^/]*/([^?]*).*", "$1");
  }

  /** Ends a private server and all its sessions as {@code kill -9} does. */
  public void kill() {
    server.orElseThrow().kill();
  }

  /** Starts a private server on the port and data it had, and returns once it takes clients. */
  public void start() {
    server.orElseThrow().start(this::answers);
  }

  /** As in a switchover. It acts on the sessions that are open, and lasts until it is undone. */
  public void setReadOnly(boolean on) {
    readOnly(on).forEach(admin::execute);
  }

  private boolean answers() {
    try (Connection connection = admin.connect()) {
      return connection.isValid(5);
    } catch (SQLException notYet) {
      return false;
    }
  }
}
