package io.baton.demo;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.UUID;
import org.h2.engine.SysProperties;

/** An H2 database that this JVM serves on loopback, for several nodes to share. */
public final class H2Server {
  static {
    // H2 has no other way to choose its interface, and reads this once.
    System.setProperty("h2.bindAddress", Loopback.HOST);
  }

  private H2Server() {}

  public static Database start(Scope scope) {
    if (!Loopback.HOST.equals(SysProperties.BIND_ADDRESS)) {
      throw new IllegalStateException(
          "H2 would listen on every interface. Start Java with -Dh2.bindAddress=" + Loopback.HOST);
    }
    Path folder = scope.folder("h2");
    String password = UUID.randomUUID().toString();
    // Created here, so that the server need not let its clients create databases.
    String file = "jdbc:h2:" + folder.resolve("ledger") + ";DB_CLOSE_ON_EXIT=FALSE";
    Database local = new Database(file, "baton", password);
    local.execute("SET DB_CLOSE_DELAY -1");
    scope.onClose(() -> local.execute("SHUTDOWN IMMEDIATELY"));
    int port = Loopback.freePort();
    scope.open(() -> serve(folder, port));
    return new Database(
        "jdbc:h2:tcp://" + Loopback.HOST + ":" + port + "/ledger", local.user(), password);
  }

  private static Resource serve(Path folder, int port) {
    String[] arguments = {
      "-tcpPort", Integer.toString(port), "-baseDir", folder.toString(), "-tcpDaemon"
    };
    try {
      return org.h2.tools.Server.createTcpServer(arguments).start()::stop;
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot start an H2 server: " + e.getMessage(), e);
    }
  }
}
