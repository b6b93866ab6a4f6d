package io.baton.ledger;

import static java.util.Objects.requireNonNullElse;

import io.baton.support.Causes;
import io.baton.support.Secrets;
import io.baton.support.Text;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;
import java.util.function.Predicate;

/** Tells a database that is away from one that is busy, and from one that says no. */
public final class SqlErrors {
  /** MySQL's codes for a lock's timeout, a deadlock, and a row that changed after the snapshot. */
  private static final Set<Integer> MYSQL_CONFLICTS = Set.of(1205, 1213, 1020);

  private static final int MYSQL_TIMEOUT = 3024;

  private SqlErrors() {}

  /** Whether the error says that the connection broke, and not that a statement was wrong. */
  public static boolean isConnectionLost(Throwable error) {
    return is(
        error,
        sql ->
            sql instanceof SQLTransientConnectionException
                || sql instanceof SQLNonTransientConnectionException
                || state(sql).matches("08...|57P0.|25P03")
                || "Connection is closed".equals(sql.getMessage()));
  }

  /** Whether a write was refused as such, by the server or by its own transaction. */
  public static boolean isReadOnly(Throwable error) {
    return is(error, ConnectionEviction::saysReadOnly);
  }

  /** Whether a connection to the ledger's database led to a server that takes no more writes. */
  public static boolean isDemoted(Throwable error) {
    return is(error, ConnectionEviction::wasEvictedAsReadOnly);
  }

  /** Whether the error says nothing about the statement, since the server is lost or demoted. */
  public static boolean isAway(Throwable error) {
    return isConnectionLost(error) || isDemoted(error);
  }

  /** Whether the statement lost against another transaction, and may well succeed next time. */
  public static boolean isConflict(Throwable error) {
    return is(
        error,
        sql ->
            state(sql).matches("40...|55P03|HYT00")
                || MYSQL_CONFLICTS.contains(sql.getErrorCode()));
  }

  /** Whether the transaction had failed or run out of time before this statement could work. */
  public static boolean isTransactionSpent(Throwable error) {
    return is(
        error,
        sql ->
            state(sql).matches("25P02|57014|70100")
                || sql.getErrorCode() == MYSQL_TIMEOUT
                || sql instanceof SQLTimeoutException);
  }

  /** Whether the database is there and says no, as for a constraint, a right or a full disk. */
  public static boolean isRefusal(Throwable error) {
    return is(error, sql -> true)
        && !isAway(error)
        && !isConflict(error)
        && !isTransactionSpent(error);
  }

  /** The database's own words, without the further lines and the quotes in which it shows data. */
  public static String words(Throwable error) {
    String line = String.valueOf(Causes.root(error).getMessage()).lines().findFirst().orElse("");
    return Text.oneLine(
        Secrets.mask(
            line.replaceFirst("; SQL statement:$", "").replaceFirst("(?<!\\w)'.*'", "'***'")));
  }

  private static boolean is(Throwable error, Predicate<SQLException> test) {
    return Causes.find(error, SQLException.class).filter(test).isPresent();
  }

  private static String state(SQLException error) {
    return requireNonNullElse(error.getSQLState(), "");
  }
}
