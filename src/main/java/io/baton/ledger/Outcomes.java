package io.baton.ledger;

import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Setback;
import io.baton.ledger.model.StoredMessage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;

/**
 * Records what became of messages. Every write throws {@link Fenced} if the member has been
 * expelled.
 */
public final class Outcomes {
  private static final String SLOT = " WHERE topic_id = $topic AND member = ? AND slot = ?";

  private static final String FAILED = "failed_at = COALESCE(failed_at, $now), failed_on = ?, ";
  private static final String ATTEMPT =
      FAILED
          + "last_error = CASE WHEN bury THEN last_error ELSE ? END, attempts = ?, crashes = ?,"
          + " bury = (bury OR ?), due_at = $now + ?, avoid = ?";

  private final Sql sql;
  private final Archive archive;

  Outcomes(Sql sql, Archive archive) {
    this.archive = archive;
    this.sql = sql;
  }

  /**
   * Returns how many of them were still waiting.
   *
   * @param failedBefore those of them that have failed before
   */
  public int handled(
      Member member, List<StoredMessage> messages, List<StoredMessage> failedBefore) {
    int slot = Math.floorMod(messages.get(0).msgId().hashCode(), Roster.SLOTS);
    return handled(member, slot, messages, failedBefore);
  }

  /**
   * The same inside a handler's transaction, which has a number that no other open one has. A row
   * that others write too would fail it under snapshot isolation.
   */
  public int handledIn(
      int transaction,
      Member member,
      List<StoredMessage> messages,
      List<StoredMessage> failedBefore) {
    return handled(member, Roster.SLOTS + transaction, messages, failedBefore);
  }

  /**
   * A handler that catches a deadlock's error could go on without the writes for earlier messages.
   * This leaves a row in the open transaction, and what it returns removes the row or throws.
   */
  public Runnable watchForRollback() {
    if (!sql.goesOnAfterRollback()) {
      return () -> {};
    }
    long nonce = ThreadLocalRandom.current().nextLong();
    sql.update(
        "INSERT INTO baton_finish (topic_id, group_no, nonce, messages, node_id, node_ip, msg_ids)"
            + " VALUES ($topic, -1, ?, 0, '', '', ?)",
        nonce,
        new byte[0]);
    return () -> {
      String row = "baton_finish WHERE topic_id = $topic AND group_no = -1 AND nonce = ?";
      if (sql.update("DELETE FROM " + row, nonce) == 0) {
        String problem = "The transaction was rolled back, and the handler has gone on";
        throw new ConcurrencyFailureException(problem, new SQLException(problem, "40001"));
      }
    };
  }

  private int handled(
      Member member, int slot, List<StoredMessage> messages, List<StoredMessage> failedBefore) {
    OptionalInt atOnce =
        failedBefore.isEmpty()
            ? sql.finishAtOnce(member, slot, messages, archive.isOn())
            : OptionalInt.empty();
    return atOnce.orElseGet(
        () ->
            fenced(
                member,
                slot,
                () -> {
                  failedBefore.forEach(
                      message -> keepHistory(member.id(), slot, message, MessageState.HANDLED));
                  return finish(member, slot, messages, MessageState.HANDLED);
                }));
  }

  /** Records a message that the dead queue has confirmed. A redriven copy is left alone. */
  public void dead(Member member, StoredMessage message) {
    fenced(
        member,
        0,
        () ->
            keepHistory(member.id(), 0, message, MessageState.DEAD)
                ? finish(member, 0, List.of(message), MessageState.DEAD)
                : 0);
  }

  /** Copies the attempts and last error to baton_message. False if the message is not waiting. */
  boolean keepHistory(long member, int slot, StoredMessage message, MessageState end) {
    record Kept(int attempts, @Nullable String error, boolean parked) {}
    Optional<Kept> found =
        sql.first(
            "SELECT attempts, last_error, parked FROM baton_waiting"
                + Entries.WAITING_ROW
                + (end == MessageState.DEAD ? " AND bury" : "")
                + " FOR UPDATE",
            (row, i) -> new Kept(row.getInt(1), row.getString(2), row.getBoolean(3)),
            Entries.key(message));
    found.ifPresent(
        kept -> {
          sql.update(
              "UPDATE baton_message SET state = ?, failures = ?, last_error = ? WHERE topic_id = $topic AND msg_id = ?",
              end.code(),
              kept.attempts(),
              kept.error(),
              message.msgId());
          count(member, slot, "parked", kept.parked() ? -1 : 0);
        });
    return found.isPresent();
  }

  private void count(long member, int slot, String counter, int more) {
    if (more != 0) {
      sql.update(
          "UPDATE baton_tally SET " + counter + " = " + counter + " + ?" + SLOT,
          more,
          member,
          slot);
    }
  }

  private int finish(Member member, int slot, List<StoredMessage> messages, MessageState end) {
    archive.add(sql, messages, end, member);
    int finished = new Entries(sql).deleteWaiting(messages);
    if (finished > 0) {
      new Finishes(sql).write(messages, member.nodeId(), member.nodeIp());
      count(member.id(), slot, end == MessageState.DEAD ? "dead" : "handled", finished);
    }
    return finished;
  }

  /** Records them in one commit. An operator's command to bury one, given meanwhile, is kept. */
  public void setBack(Member member, List<Setback> setbacks) {
    List<Object[]> parked = new ArrayList<>();
    List<Object[]> counted = new ArrayList<>();
    List<Object[]> excused = new ArrayList<>();
    List<Object[]> notDue = new ArrayList<>();
    for (Setback one : setbacks) {
      FailureHistory history = one.history();
      long delay = one.delay().toMillis();
      switch (one.kind()) {
        case NOT_DUE -> notDue.add(Entries.key(one.message(), delay));
        case EXCUSED ->
            excused.add(
                Entries.key(one.message(), member.nodeId(), one.error(), history.crashes(), delay));
        case COUNTED, MOVED -> {
          if (history.parked()) {
            parked.add(Entries.key(one.message()));
          }
          counted.add(
              Entries.key(
                  one.message(),
                  member.nodeId(),
                  one.error(),
                  history.attempts(),
                  history.crashes(),
                  history.bury(),
                  delay,
                  one.kind() == Setback.Kind.MOVED ? member.id() : 0));
        }
      }
    }
    fenced(
        member,
        0,
        () -> {
          count(member.id(), 0, "parked", set("parked = TRUE", " AND NOT parked", parked));
          return set(ATTEMPT, "", counted)
              + set(
                  FAILED + "last_error = ?, crashes = ?, due_at = $now + ?",
                  " AND NOT bury",
                  excused)
              + set("due_at = $now + ?", " AND NOT bury", notDue);
        });
  }

  private int set(String columns, String condition, List<Object[]> rows) {
    return sql.batch("UPDATE baton_waiting SET " + columns + Entries.WAITING_ROW + condition, rows);
  }

  /** Sets the crash count ahead of a call, since a call that kills the process cannot do so. */
  public void crashesIfNoReturn(Member member, StoredMessage message, int crashes) {
    fenced(
        member,
        0,
        () ->
            sql.update(
                "UPDATE baton_waiting SET crashes = ?" + Entries.WAITING_ROW,
                Entries.key(message, crashes)));
  }

  private int fenced(Member member, int slot, Supplier<Integer> write) {
    return sql.transaction(
        () -> {
          if (sql.query(
                  "SELECT slot FROM baton_tally" + SLOT + " FOR UPDATE",
                  (row, i) -> i,
                  member.id(),
                  slot)
              .isEmpty()) {
            throw Fenced.expelled();
          }
          return write.get();
        });
  }
}
