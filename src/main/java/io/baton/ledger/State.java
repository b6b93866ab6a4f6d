package io.baton.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;

/** A message's state. The ordinal is stored, and SQL spells it as a number: only add at the end. */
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
