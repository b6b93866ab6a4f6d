package io.baton.ledger;

import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;

/** Evicts a broken H2 connection, which Hikari would not recognise and would hand out again. */
@SuppressWarnings("SameNameButDifferent") // Hikari calls its verdict Override.
final class ConnectionEviction implements SQLExceptionOverride {
  @java.lang.Override
  public Override adjudicate(SQLException error) {
    return error instanceof SQLNonTransientConnectionException
        ? Override.MUST_EVICT
        : Override.CONTINUE_EVICT;
  }
}
