package io.baton.ledger;

import io.baton.ledger.model.StoredMessage;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * What an operator tells a batch's owner. A command is written on the message and the members are
 * nudged, so it can be given on any node, outlasts a takeover, and never overtakes a running call.
 */
public final class OperatorCommands {
  /**
   * Whether the topic is paused.
   *
   * @param version tells the later of two commands, where nodes share no ledger
   */
  public record Pause(boolean on, long version) {}

  private static final String RETRY = "UPDATE baton_waiting SET due_at = 0" + Entries.WAITING_ROW;

  private final Sql sql;

  OperatorCommands(Sql sql) {
    this.sql = sql;
  }

  public Pause pause() {
    return sql.first(
            "SELECT paused, paused_at FROM baton_epoch WHERE topic_id = $topic",
            (row, i) -> new Pause(row.getBoolean(1), row.getLong(2)))
        .orElseThrow();
  }

  /** Stores the pause under the lock that claims take, so that none is granted after it. */
  public void keep(Pause pause) {
    sql.update(
        "UPDATE baton_epoch SET paused = ?, paused_at = ?, nudges = nudges + 1 WHERE topic_id = $topic",
        pause.on(),
        pause.version());
  }

  public void retryNow(String msgId) {
    order(msgId, RETRY);
  }

  /**
   * Makes every head that has failed due, and returns how many they are. Each has a commit of its
   * own, since the owners lock several at once, in any order.
   */
  public int retryAll(IntConsumer progress) {
    record Head(long dueAt, StoredMessage message) {}
    String dated = " FROM baton_waiting WHERE topic_id = $topic AND due_at IS NOT NULL";
    long last =
        sql.number("SELECT due_at" + dated + " ORDER BY topic_id DESC, due_at DESC LIMIT 1");
    int done = 0;
    try {
      for (long from = 1; ; ) {
        progress.accept(done);
        List<Head> heads =
            sql.query(
                "SELECT due_at, batch, pos, msg_id"
                    + dated
                    + " AND due_at >= ? AND due_at <= ? AND (attempts > 0 OR failed_at IS NOT NULL)"
                    + " ORDER BY topic_id, due_at LIMIT 500",
                (row, i) ->
                    new Head(
                        row.getLong(1),
                        new StoredMessage(
                            row.getString(2), row.getLong(3), row.getString(4), 0, 0, null)),
                from,
                last);
        if (heads.isEmpty()) {
          return done;
        }
        for (Head head : heads) {
          done += sql.update(RETRY, Entries.key(head.message()));
          from = head.dueAt();
        }
      }
    } finally {
      nudge(sql);
    }
  }

  /** Marks a batch's head for the dead queue. It remains the head until it has been moved. */
  public void bury(String msgId, String reason) {
    order(
        msgId,
        "UPDATE baton_waiting SET due_at = 0, bury = TRUE, last_error = ?"
            + Entries.WAITING_ROW
            + " AND NOT bury",
        reason);
  }

  private void order(String msgId, String update, Object... arguments) {
    sql.transaction(
        () -> {
          nudge(sql);
          return sql.batch(
              update,
              new Entries(sql)
                  .find(List.of(msgId)).stream()
                      .map(entry -> Entries.key(entry.stored(), arguments))
                      .toList());
        });
  }

  /** Has every member look for work that no announcement brings. */
  static void nudge(Sql sql) {
    sql.update("UPDATE baton_epoch SET nudges = nudges + 1 WHERE topic_id = $topic");
  }
}
