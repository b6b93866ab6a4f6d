package io.baton.ledger;

import java.time.Duration;
import java.util.List;

/**
 * Records what became of messages. Every write throws {@link Fenced} if the member has been
 * expelled. "state + 0" keeps the database on the primary key, away from the index of states.
 */
public final class Outcomes {
  private static final String FINISH =
      "UPDATE baton_message SET finished_at = $now, node_id = ?, node_ip = ?, parked = FALSE, properties = NULL, body = NULL, ";
  private static final String WAITING = " WHERE topic_id = $topic AND state + 0 = 0 AND msg_id";
  private static final String SLOT = " WHERE topic_id = $topic AND member = ? AND slot = ?";

  private final Sql sql;

  Outcomes(Sql sql) {
    this.sql = sql;
  }

  /** Returns how many of them were still waiting. */
  public int handled(Member member, List<String> msgIds) {
    return finish(
        member, msgIds, "handled", FINISH + "state = 1, attempts = attempts + 1" + WAITING);
  }

  /** For a message that the dead queue has confirmed. A redriven copy of it is left alone. */
  public void dead(Member member, String msgId) {
    finish(
        member,
        List.of(msgId),
        "dead",
        FINISH + "state = 2" + WAITING.replace("WHERE", "WHERE bury AND"));
  }

  private int finish(Member member, List<String> msgIds, String counter, String update) {
    int slot = Math.floorMod(msgIds.get(0).hashCode(), Roster.SLOTS);
    String count = "UPDATE baton_tally SET " + counter + " = " + counter + " + ?" + SLOT;
    return sql.transaction(
        () -> {
          if (sql.update(count, msgIds.size(), member.id(), slot) == 0) {
            throw Roster.expelled();
          }
          int finished = sql.updateEach(update, msgIds, member.nodeId(), member.nodeIp());
          if (finished != msgIds.size()) {
            sql.update(count, finished - msgIds.size(), member.id(), slot);
          }
          return finished;
        });
  }

  /**
   * Keeps an operator's order to bury it, should one have come during the call.
   *
   * @param elsewhere whether another member is to try next
   */
  public void failed(
      Member member,
      String msgId,
      Trouble trouble,
      String error,
      Duration wait,
      boolean elsewhere) {
    fenced(
        member,
        "UPDATE baton_message SET last_error = CASE WHEN bury THEN last_error ELSE ? END, attempts = ?, crashes = ?, parked = ?,"
            + " bury = (bury OR ?), due_at = $now + ?, avoid = ?"
            + WAITING
            + " = ?",
        error,
        trouble.attempts(),
        trouble.crashes(),
        trouble.parked(),
        trouble.bury(),
        wait.toMillis(),
        elsewhere ? member.id() : 0,
        msgId);
  }

  /** Bounds each wait for the server, for the rest of a transactional handler's transaction. */
  public void limitSilence(Duration limit) {
    sql.limitSilence(limit);
  }

  /** Written before a call that may kill this process. */
  public void crashesIfNoReturn(Member member, String msgId, int crashes) {
    fenced(member, "UPDATE baton_message SET crashes = ?" + WAITING + " = ?", crashes, msgId);
  }

  private void fenced(Member member, String update, Object... arguments) {
    sql.transaction(
        () -> {
          if (sql.query(
                  "SELECT slot FROM baton_tally" + SLOT + " FOR UPDATE",
                  (row, i) -> i,
                  member.id(),
                  0)
              .isEmpty()) {
            throw Roster.expelled();
          }
          return sql.update(update, arguments);
        });
  }
}
