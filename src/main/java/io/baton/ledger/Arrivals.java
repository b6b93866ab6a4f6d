package io.baton.ledger;

import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the storer does to the ledger. */
public final class Arrivals {
  /** An id that the ledger holds. */
  public record Known(String msgId, String batch, int digest, MessageState state, boolean bury) {}

  /**
   * A message to store.
   *
   * @param again it is redriven or replayed, and replaces the finished message with its id
   * @param number its place in its batch, where the topic is resequenced
   */
  public record Arrival(Ids ids, Payload payload, boolean again, @Nullable Long number) {
    /** The number of one that comes again has passed, and it joins the end of its batch. */
    boolean isNumbered() {
      return number != null && !again;
    }
  }

  /**
   * What became of a group.
   *
   * @param stored what has got a position, early messages of earlier groups included
   * @param refused by msgID, why a message was not stored
   */
  public record Result(long group, List<StoredMessage> stored, Map<String, String> refused) {}

  /**
   * A storer's right to store.
   *
   * @param group the last that was stored, as far as the storer knows
   * @param own how many groups storers have stored. The others are a {@link Replay}'s.
   */
  public record Term(long number, long group, long own) {
    public Term next() {
      return after(group + 1);
    }

    /** The term once its next group is stored, under this number. */
    public Term after(long stored) {
      return new Term(number, stored, own + 1);
    }
  }

  private final Sql sql;

  /** Sets the strategy's name again with each group, if it has a version. */
  private volatile String renaming = "";

  Arrivals(Sql sql) {
    this.sql = sql;
  }

  /**
   * Records a strategy's name with its version, so that release 0.1 does not start on what is
   * stored from now on. That release overwrites the name whenever it finds nothing waiting.
   */
  public void recordStrategy(String versioned) {
    sql.update("UPDATE baton_topic SET strategy = ? WHERE topic_id = $topic", versioned);
    renaming = ", strategy = '" + versioned + "'";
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
            "SELECT term, group_no, group_no - replay_groups FROM baton_topic t"
                + " JOIN baton_repair r ON r.topic_id = t.topic_id WHERE t.topic_id = $topic",
            (row, i) -> new Term(row.getLong(1), row.getLong(2), row.getLong(3)))
        .orElseThrow();
  }

  public long maxBodyBytes() {
    return sql.maxBodyBytes();
  }

  Entries entries() {
    return new Entries(sql);
  }

  public List<Known> known(Collection<String> msgIds) {
    return entries().find(msgIds).stream()
        .map(
            entry ->
                new Known(
                    entry.msgId(), entry.batch(), entry.digest(), entry.state(), entry.bury()))
        .toList();
  }

  /**
   * Stores the group after {@code term}'s last, each message at the end of its batch.
   *
   * @return empty if an earlier call, whose outcome was unknown, had stored it
   * @throws Fenced if another storer has begun a term
   */
  public Optional<Result> store(
      Term term, List<Arrival> group, Numbering numbering, IntakeCounts counts) {
    return sql.transaction(
        () -> {
          int locked =
              sql.update(
                  "UPDATE baton_topic SET group_no = group_no + 1, received = received + ?,"
                      + " duplicates = duplicates + ?, conflicts = conflicts + ?"
                      + renaming
                      + " WHERE topic_id = $topic AND term = ? AND group_no = ?",
                  group.size(),
                  counts.duplicates(),
                  counts.conflicts(),
                  term.number(),
                  term.group());
          if (locked == 1) {
            new IntakeState(sql).count(counts);
            Result result = new Placement(sql, numbering, term.next().group()).place(group);
            if (!result.refused().isEmpty()) {
              received(sql, -result.refused().size());
            }
            return Optional.of(result);
          }
          lock(sql);
          Term now = currentTerm();
          if (now.number() == term.number() && now.own() == term.own()) { // A replay came between.
            return store(now, group, numbering, counts);
          }
          if (now.number() == term.number() && now.own() == term.own() + 1) {
            return Optional.empty();
          }
          throw new Fenced("Another node has become the storer");
        });
  }

  /** Locks the topic's row, which keeps the storer out for the rest of the transaction. */
  static void lock(Sql sql) {
    received(sql, 0);
  }

  static int received(Sql sql, long more) {
    return sql.update(
        "UPDATE baton_topic SET received = received + ? WHERE topic_id = $topic", more);
  }
}
