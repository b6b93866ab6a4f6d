package io.baton.ledger;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** The time in which a topic with a rate may start calls, handed out to its nodes in blocks. */
public final class CallSlots {
  /** A block may begin this far in the past, so that the time taken to ask for it is not lost. */
  private static final long SLACK_MICROS = 50_000;

  /**
   * Each node is at most one block ahead. A time beyond this many was left by a lower rate, or by a
   * clock that has gone back.
   */
  private static final int MAX_BLOCKS_AHEAD = 100;

  private static final String ROW = " WHERE topic_id = $topic";

  private final Sql sql;

  CallSlots(Sql sql) {
    this.sql = sql;
  }

  /**
   * Takes the next free block, and returns the time until it begins.
   *
   * @param longest the longest block that any node takes
   */
  public Duration reserve(Duration length, Duration longest) {
    long micros = micros(length);
    return sql.transaction(
        () -> {
          sql.update(
              "UPDATE baton_rate SET next_at = LEAST(GREATEST(next_at, ($now) * 1000 - ?), ($now) * 1000 + ?) + ?"
                  + ROW,
              SLACK_MICROS,
              MAX_BLOCKS_AHEAD * micros(longest),
              micros);
          long untilEnd = sql.number("SELECT next_at - ($now) * 1000 FROM baton_rate" + ROW);
          return Duration.of(untilEnd - micros, ChronoUnit.MICROS);
        });
  }

  private static long micros(Duration time) {
    return (time.toNanos() + 999) / 1000;
  }
}
