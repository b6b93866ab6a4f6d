package io.baton.ledger;

import io.baton.message.Ids;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the storer does to the ledger. */
public final class Arrivals {
  /** An id that the ledger holds. */
  public record Known(String msgId, String batch, int digest, State state, boolean bury) {}

  /**
   * A message to store.
   *
   * @param redriven it replaces the dead message with its id
   */
  public record Arrival(Ids ids, Payload payload, boolean redriven) {}

  /** A storer's right to store, and the number of the last group that was stored. */
  public record Term(long number, long group) {
    public Term next() {
      return new Term(number, group + 1);
    }
  }

  private final Sql sql;

  Arrivals(Sql sql) {
    this.sql = sql;
  }

  /** Fences every earlier storer. From here on, only the caller adds ids. */
  public Term beginTerm() {
    return sql.transaction(
        () -> {
          sql.update("UPDATE baton_topic SET term = term + 1 WHERE topic_id = $topic");
          return currentTerm();
        });
  }

  private Term currentTerm() {
    return sql.first(
            "SELECT term, group_no FROM baton_topic WHERE topic_id = $topic",
            (row, i) -> new Term(row.getLong(1), row.getLong(2)))
        .orElseThrow();
  }

  public long maxBodyBytes() {
    return sql.maxBodyBytes();
  }

  public List<Known> known(Collection<String> msgIds) {
    return sql.lookUp(
        "t.msg_id, t.batch, t.digest, t.state, t.bury",
        "baton_message",
        "t.msg_id = k",
        Rows.keys(msgIds),
        (row, i) ->
            new Known(
                row.getString(1),
                row.getString(2),
                row.getInt(3),
                State.read(row, "state"),
                row.getBoolean(5)));
  }

  /**
   * Stores the group after {@code term}'s last, each message at the end of its batch.
   *
   * @return empty if an earlier call, whose outcome was unknown, had stored it
   * @throws Fenced if another storer has begun a term
   */
  public Optional<List<Stored>> store(
      Term term, List<Arrival> group, int duplicates, int conflicts) {
    return sql.transaction(
        () -> {
          int locked =
              sql.update(
                  "UPDATE baton_topic SET group_no = group_no + 1, received = received + ?,"
                      + " duplicates = duplicates + ?, conflicts = conflicts + ?"
                      + " WHERE topic_id = $topic AND term = ? AND group_no = ?",
                  group.size(),
                  duplicates,
                  conflicts,
                  term.number(),
                  term.group());
          if (locked == 1) {
            return Optional.of(append(group, term.next().group()));
          }
          if (currentTerm().equals(term.next())) {
            return Optional.empty();
          }
          throw new Fenced("Another node has become the storer");
        });
  }

  private List<Stored> append(List<Arrival> group, long groupNo) {
    Map<String, Long> tails = new HashMap<>();
    for (Arrival arrival : group) {
      if (arrival.ids().batchNo() != null) {
        tails.put(arrival.ids().batch(), 0L);
      }
    }
    sql.lookUp(
            "t.batch, t.tail",
            "baton_batch",
            "t.batch = k",
            Rows.keys(tails.keySet()),
            (row, i) -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(tail -> tails.put(tail.getKey(), tail.getValue()));
    List<Stored> stored = new ArrayList<>(group.size());
    for (Arrival arrival : group) {
      Ids ids = arrival.ids();
      long position = ids.batchNo() == null ? 1 : tails.merge(ids.batch(), 1L, Long::sum);
      stored.add(
          new Stored(
              ids.batch(), position, ids.msgId(), arrival.payload().bytes(), arrival.payload()));
    }
    sql.replace(
        "baton_batch",
        new Rows()
            .text("batch", tails.entrySet(), Map.Entry::getKey)
            .number("tail", tails.entrySet(), Map.Entry::getValue));
    sql.updateEach(
        "DELETE FROM baton_message WHERE topic_id = $topic AND state + 0 = 2 AND msg_id",
        group.stream().filter(Arrival::redriven).map(arrival -> arrival.ids().msgId()).toList());
    sql.insert(
        "baton_message",
        new Rows()
            .text("msg_id", stored, Stored::msgId)
            .text("batch", stored, Stored::batch)
            .number("pos", stored, Stored::position)
            .number("group_no", stored, message -> groupNo)
            .number("bytes", stored, Stored::bytes)
            .number("digest", group, arrival -> Payload.digest(arrival.payload().body()))
            .bytes("properties", group, arrival -> arrival.payload().properties())
            .bytes("body", group, arrival -> arrival.payload().body()));
    return stored;
  }
}
