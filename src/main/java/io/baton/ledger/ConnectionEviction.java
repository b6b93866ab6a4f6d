package io.baton.ledger;

import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.stream.Stream;

/**
 * Drops connections that Hikari would hand out again: those that H2 calls broken, and those to a
 * server that has become read-only, which is what a switchover makes of the old primary.
 */
@SuppressWarnings("SameNameButDifferent") // Hikari calls its verdict Override.
final class ConnectionEviction implements SQLExceptionOverride {
  /**
   * Marks an error as one from the ledger's database, and not from another database of the user's.
   */
  private static final class ReadOnlyServer extends Exception {
    ReadOnlyServer() {
      super("The ledger's database takes no writes on this connection", null, false, false);
    }
  }

  private final Runnable dropAllConnections;

  ConnectionEviction(Runnable dropAllConnections) {
    this.dropAllConnections = dropAllConnections;
  }

  @java.lang.Override
  public Override adjudicate(SQLException error) {
    if (saysReadOnly(error)) {
      markAsReadOnly(error);
      dropAllConnections.run(); // The others lead there too, and would read what is out of date.
      return Override.MUST_EVICT;
    }
    return error instanceof SQLNonTransientConnectionException
        ? Override.MUST_EVICT
        : Override.CONTINUE_EVICT;
  }

  /** MySQL uses 1290 for any option that forbids a statement, and names the option. */
  static boolean saysReadOnly(SQLException error) {
    return "25006".equals(error.getSQLState())
        || error.getErrorCode() == 1836
        || (error.getErrorCode() == 1290
            && String.valueOf(error.getMessage()).matches("(?s).*read.only.*"));
  }

  static void markAsReadOnly(SQLException error) {
    error.addSuppressed(new ReadOnlyServer());
  }

  static boolean wasEvictedAsReadOnly(SQLException error) {
    return Stream.of(error.getSuppressed()).anyMatch(ReadOnlyServer.class::isInstance);
  }
}
