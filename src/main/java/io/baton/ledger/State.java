package io.baton.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A message's state. SQL spells its ordinal, so only add at the end. HANDLED is derived, not
 * stored.
 */
public enum State {
  WAITING,
  HANDLED,
  DEAD,
  /** Waiting for an earlier number of its batch. */
  EARLY;

  static State read(ResultSet row, String column) throws SQLException {
    return values()[row.getInt(column)];
  }
}
