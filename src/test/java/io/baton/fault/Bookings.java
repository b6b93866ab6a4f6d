package io.baton.fault;

import io.baton.demo.Database;
import io.baton.demo.Sent;

/** The table that a transactional handler writes to. It has no key that could hide a repeat. */
final class Bookings {
  private static final String ORDERS = " FROM booking WHERE batch_no LIKE '" + Sent.ORDER + "%'";

  private Bookings() {}

  static void create(Database database) {
    database.execute(
        "CREATE TABLE booking (arrival SERIAL, msg_id VARCHAR(255), batch_no VARCHAR(255))");
  }

  /** The rows of the steady traffic. An operator's replay writes others again, on purpose. */
  static long count(Database database) {
    return database.number("SELECT count(*)" + ORDERS);
  }

  /** A row that is missing, repeated or out of order puts itself or the next out of place. */
  static long misplaced(Database database) {
    return database.number(
        "SELECT count(*) FROM (SELECT msg_id, batch_no,"
            + " ROW_NUMBER() OVER (PARTITION BY batch_no ORDER BY arrival) AS step"
            + ORDERS
            + ") b WHERE msg_id <> CONCAT(batch_no, '-', step)");
  }
}
