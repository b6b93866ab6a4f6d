package io.baton.ledger;

import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Corrects and discards waiting messages. Each change is made under the lock that claims take, and
 * only while no live member owns the batch, so no lane has the old message. A <em>hold</em> asks
 * the owner to let go. Later lanes distrust the announcements up to the <em>edited group</em>.
 */
public final class Repairs {
  /** A step holds up the storer, for about as long as a group of this size would. */
  private static final int STEP = 1000;

  private static final String TOPIC = " WHERE topic_id = $topic";

  /** What a correction has found. */
  public enum Corrected {
    DONE,
    FINISHED,
    /** It is on its way to the dead queue, which may have its old body already. */
    DYING
  }

  private final Sql sql;
  private final Archive archive;

  Repairs(Sql sql, Archive archive) {
    this.sql = sql;
    this.archive = archive;
  }

  /** Has no member want the batch for this long. A topic has one hold, so it may be taken. */
  public void hold(String batch, Duration time) {
    sql.update(
        "UPDATE baton_repair SET held_batch = ?, held_until = $now + ?"
            + TOPIC
            + " AND (held_until <= $now OR held_batch = ?)",
        batch,
        time.toMillis(),
        batch);
  }

  public void endHold(String batch) {
    sql.update("UPDATE baton_repair SET held_until = 0" + TOPIC + " AND held_batch = ?", batch);
  }

  /** Empty while the batch has an owner. A head that has failed becomes due. */
  public Optional<Corrected> correct(String batch, String msgId, byte[] body) {
    return whileFree(
        batch,
        () -> {
          Entries.Entry entry = new Entries(sql).byId(List.of(msgId)).get(msgId);
          if (entry == null || entry.state().isFinished() || !entry.batch().equals(batch)) {
            return Corrected.FINISHED;
          }
          if (entry.bury()) {
            return Corrected.DYING;
          }
          sql.update(
              "UPDATE baton_waiting SET body = ?, bytes = OCTET_LENGTH(properties) + ?,"
                  + " due_at = due_at * 0"
                  + Entries.UNFINISHED_ROW,
              Entries.key(entry.stored(), Sql.streamed(body), body.length, entry.state().code()));
          sql.update(
              "UPDATE baton_repair SET edited_group = ?" + TOPIC,
              sql.number("SELECT group_no FROM baton_topic" + TOPIC));
          return Corrected.DONE;
        });
  }

  /**
   * Finishes some of the batch's first messages, up to that position. Returns how many, which is 0
   * once none is left. Empty while the batch has an owner.
   *
   * @param by only its node is recorded
   */
  public Optional<Integer> discardStep(String batch, long through, Member by) {
    return whileFree(
        batch,
        () -> {
          List<StoredMessage> messages =
              sql.query(
                  "SELECT pos, msg_id, group_no FROM baton_waiting"
                      + TOPIC
                      + " AND state = $waiting AND batch = ? AND pos <= ?"
                      + " ORDER BY topic_id, state, batch, pos LIMIT ?",
                  (row, i) ->
                      new StoredMessage(
                          batch, row.getLong(1), row.getString(2), row.getLong(3), 0, null),
                  batch,
                  through,
                  STEP);
          if (!messages.isEmpty()) {
            discard(messages, by);
          }
          return messages.size();
        });
  }

  private void discard(List<StoredMessage> messages, Member by) {
    // The row of member 0 has the counts that belong to no live member.
    new Outcomes(sql, archive).keepHistory(0, 0, messages.get(0), MessageState.DISCARDED);
    sql.updateEach(
        "UPDATE baton_message SET state = " + MessageState.DISCARDED.code() + TOPIC + " AND msg_id",
        messages.stream().map(StoredMessage::msgId).toList());
    archive.add(sql, messages, MessageState.DISCARDED, by);
    new Entries(sql).deleteWaiting(messages);
    new Finishes(sql).write(messages, by.nodeId(), by.nodeIp());
    Arrivals.received(
        sql, -messages.size()); // They wait no more, and are neither handled nor dead.
  }

  private <T> Optional<T> whileFree(String batch, Supplier<T> change) {
    if (isOwned(batch)) { // This look spares the storer and the members the locks.
      return Optional.empty();
    }
    return sql.transaction(
        () -> {
          Arrivals.lock(sql); // No early message gets its position meanwhile.
          OperatorCommands.nudge(sql);
          return isOwned(batch) ? Optional.empty() : Optional.of(change.get());
        });
  }

  private boolean isOwned(String batch) {
    Long owner = sql.numbers("baton_claim", "member", List.of(batch)).get(batch);
    return owner != null && Roster.members(sql).contains(owner);
  }
}
