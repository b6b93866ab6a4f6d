package io.baton.ledger;

/**
 * What an operator tells a batch's owner. An order is written on the message and the members are
 * nudged, so it can be given on any node, outlasts a takeover, and never overtakes a running call.
 */
public final class Orders {
  private static final String WAITING = " WHERE topic_id = $topic AND state + 0 = 0 AND msg_id = ?";

  private final Sql sql;

  Orders(Sql sql) {
    this.sql = sql;
  }

  public void retryNow(String msgId) {
    order("UPDATE baton_message SET due_at = 0" + WAITING, msgId);
  }

  /** The message must be its batch's head. It stays so until it is finished. */
  public void bury(String msgId, String reason) {
    order(
        "UPDATE baton_message SET due_at = 0, bury = TRUE, last_error = ?"
            + WAITING
            + " AND NOT bury",
        reason,
        msgId);
  }

  private void order(String update, Object... arguments) {
    sql.transaction(
        () -> {
          nudge(sql);
          return sql.update(update, arguments);
        });
  }

  /** Has every member look for work that no announcement brings. */
  static void nudge(Sql sql) {
    sql.update("UPDATE baton_epoch SET nudges = nudges + 1 WHERE topic_id = $topic");
  }
}
