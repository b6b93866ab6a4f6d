package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.model.IntakeCounts;
import io.baton.support.Reused;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * The counts of all of a node's topics. One query serves all in which nothing waits, and is reused
 * for a short time.
 */
public final class Census {
  private static final String TALLY = " FROM baton_tally y WHERE y.topic_id = t.topic_id)";
  private static final String ALL =
      "SELECT t.topic_id, t.group_no, e.paused, t.received, (SELECT sum(handled)"
          + TALLY
          + ", (SELECT sum(dead)"
          + TALLY
          + ", duplicates, conflicts, unbatched, filtered, mixed_priorities,"
          + " (SELECT 1 FROM baton_dead d WHERE d.topic_id = t.topic_id AND d.kept = 1 LIMIT 1)"
          + " FROM baton_topic t JOIN baton_epoch e ON e.topic_id = t.topic_id"
          + " LEFT JOIN baton_intake i ON i.topic_id = t.topic_id WHERE t.topic_id IN ($topics)";

  /**
   * One topic.
   *
   * @param keepsDead whether the ledger may have a dead message that the queue does not
   * @param group the last group stored
   */
  public record Entry(Reports.Counts counts, boolean paused, boolean keepsDead, long group) {}

  private final Sql sql;
  private final Collection<Ledger> ledgers;
  private final Reused<Map<Integer, Entry>> recent;

  Census(Sql sql, Collection<Ledger> ledgers, Duration reuse) {
    this.sql = sql;
    this.ledgers = ledgers;
    recent = new Reused<>(reuse, this::read);
  }

  public Entry of(Ledger ledger) {
    int topic = ledger.number();
    Entry entry = requireNonNull(recent.get(all -> all.containsKey(topic)).get(topic));
    if (entry.counts().waiting() == 0) {
      ledger.sawEmptyAfter(entry.group());
      return entry;
    }
    ledger.sawEmptyAfter(-1);
    return new Entry(ledger.reports().counts(), entry.paused(), entry.keepsDead(), entry.group());
  }

  private Map<Integer, Entry> read() {
    Map<Integer, Entry> entries = new HashMap<>();
    sql.queryAll(
        ALL,
        Leases.numbers(ledgers),
        row -> {
          long waiting = Math.max(0, row.getLong(4) - row.getLong(5) - row.getLong(6));
          var intake =
              new IntakeCounts(
                  row.getLong(7), row.getLong(8), row.getLong(9), row.getLong(10), row.getLong(11));
          var counts = new Reports.Counts(waiting, row.getLong(5), row.getLong(6), 0, intake);
          entries.put(
              row.getInt(1),
              new Entry(counts, row.getBoolean(3), row.getInt(12) == 1, row.getLong(2)));
        });
    return entries;
  }
}
