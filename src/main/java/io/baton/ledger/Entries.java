package io.baton.ledger;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds messages by their ids, whether they wait or are finished. */
final class Entries {
  /** Follows the table baton_waiting and selects one row, by the arguments of {@link #key}. */
  static final String WAITING_ROW =
      " WHERE topic_id = $topic AND state = $waiting AND batch = ? AND pos = ? AND msg_id = ?";

  /** The same for a message that may be early. The code of its state comes first. */
  static final String UNFINISHED_ROW = WAITING_ROW.replace("$waiting", "?");

  /** An id that the ledger holds. */
  record Entry(
      String msgId,
      String batch,
      long position,
      long group,
      int digest,
      MessageState state,
      boolean bury) {
    StoredMessage stored() {
      return new StoredMessage(batch, position, msgId, group, 0, null);
    }
  }

  private final Sql sql;

  Entries(Sql sql) {
    this.sql = sql;
  }

  /** Uses one statement, since a message that went dead between two would look handled. */
  List<Entry> find(Collection<String> msgIds) {
    return sql.lookUp(
        "t.msg_id, t.batch, t.pos, t.group_no, t.digest, t.state, (SELECT w.bury FROM baton_waiting w"
            + " WHERE w.topic_id = $topic AND w.state = t.state AND w.batch = t.batch AND w.pos = t.pos AND w.msg_id = t.msg_id)",
        "baton_message",
        "t.msg_id = k",
        Rows.keys(msgIds),
        (row, i) -> {
          MessageState state = MessageState.of(row.getInt("state"));
          boolean handled = state == MessageState.WAITING && row.getObject(7) == null;
          return new Entry(
              row.getString(1),
              row.getString(2),
              row.getLong(3),
              row.getLong(4),
              row.getInt(5),
              handled ? MessageState.HANDLED : state,
              row.getBoolean(7));
        });
  }

  /**
   * Reads more of one message. If its waiting row is gone, it has just moved on and is read again.
   */
  <T> Optional<T> read(String msgId, Function<Entry, Optional<T>> more) {
    return find(List.of(msgId)).stream()
        .findAny()
        .flatMap(
            entry ->
                entry.state().isFinished()
                    ? more.apply(entry)
                    : more.apply(entry).or(() -> read(msgId, more)));
  }

  Map<String, Entry> byId(Collection<String> msgIds) {
    Map<String, Entry> entries = new HashMap<>();
    find(msgIds).forEach(entry -> entries.put(entry.msgId(), entry));
    return entries;
  }

  /** The arguments of a statement that ends in {@link #WAITING_ROW}. */
  static Object[] key(StoredMessage message, Object... before) {
    return Stream.concat(
            Stream.of(before), Stream.of(message.batch(), message.position(), message.msgId()))
        .toArray();
  }

  /** Returns how many of them were waiting. */
  int deleteWaiting(List<StoredMessage> messages) {
    return sql.batch(
        "DELETE FROM baton_waiting" + WAITING_ROW, messages.stream().map(Entries::key).toList());
  }
}
