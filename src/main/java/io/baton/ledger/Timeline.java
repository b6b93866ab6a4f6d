package io.baton.ledger;

import io.baton.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads which batches wait, in the order of a time. It remembers up to when nothing waits any more,
 * since a database may have to keep the rows of finished messages, and would pass over each.
 */
public final class Timeline {
  /** Many messages can have one time. A page has all of them, up to this number. */
  private static final int MAX_AT_ONE_TIME = 50_000;

  /** The time to read by. */
  public enum Order {
    /** When a message was stored. */
    STORED("stored_at", "stored_at > 0"),
    /** When a head that has failed, or waits for its own time, is to be tried. */
    DUE("due_at", "due_at IS NOT NULL");

    private final String column;
    private final String from;

    Order(String column, String indexed) {
      this.column = column;
      from = " FROM baton_waiting WHERE topic_id = $topic AND " + indexed + " AND " + column;
    }

    private String sorted() {
      return " ORDER BY topic_id, " + column + " LIMIT ?";
    }
  }

  /**
   * A waiting message.
   *
   * @param avoid a member that its batch should not be on, or 0
   * @param dated whether it has a time at which it is due
   */
  public record Entry(String batch, long time, long avoid, boolean dated) {}

  /** Some entries in order, and whether more may follow. */
  public record Page(List<Entry> entries, boolean full) {}

  private final Sql sql;
  private volatile long emptyUpTo;

  Timeline(Sql sql) {
    this.sql = sql;
  }

  /**
   * The database's clock, and the last group stored. The next group may be on its way, with an
   * earlier time. Groups are stored one at a time, so all after that one will bear later times.
   */
  public record Moment(long time, long group) {
    public boolean precedes(long laterGroup) {
      return group + 1 < laterGroup;
    }
  }

  public Moment now() {
    return sql.first(
            "SELECT $now, group_no FROM baton_topic WHERE topic_id = $topic",
            (row, i) -> new Moment(row.getLong(1), row.getLong(2)))
        .orElseThrow();
  }

  /** About this many entries with a later time than {@code after}. */
  public Page page(Order order, long after, long upTo, int count) {
    List<Entry> entries = new ArrayList<>(read(order, after, upTo, count));
    boolean full = entries.size() == count;
    if (full) {
      long last = entries.get(count - 1).time();
      entries.removeIf(entry -> entry.time() == last);
      entries.addAll(read(order, last - 1, last, MAX_AT_ONE_TIME));
    }
    return new Page(entries, full);
  }

  private List<Entry> read(Order order, long after, long upTo, int count) {
    return sql.query(
        "SELECT batch, %s, avoid, due_at%s > ? AND %1$s <= ?%s"
            .formatted(order.column, order.from, order.sorted()),
        (row, i) ->
            new Entry(row.getString(1), row.getLong(2), row.getLong(3), row.getObject(4) != null),
        after,
        upTo,
        count);
  }

  /** How long it is from now until the first such time. It is negative for one in the past. */
  public Optional<Duration> untilFirst(Order order, long after) {
    return sql.first(
        "SELECT " + order.column + " - $now" + order.from + " > ?" + order.sorted(),
        (row, i) -> Duration.ofMillis(row.getLong(1)),
        after,
        1);
  }

  /** No message that was stored up to this time waits, as far as this node has seen. */
  public long emptyUpTo() {
    return emptyUpTo;
  }

  public void sawEmptyUpTo(long time) {
    emptyUpTo = time;
  }

  /** How long the oldest message has waited. Zero if none does. */
  public Duration oldestAge() {
    return Durations.max(
        Duration.ZERO, untilFirst(Order.STORED, emptyUpTo).orElse(Duration.ZERO).negated());
  }
}
