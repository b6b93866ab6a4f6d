package io.baton.ledger;

import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Member;

/** What a topic's nodes remember of its intake: who reads the source queue, and what is bound. */
public final class IntakeState {
  /** The column "reader" holds a member, or one of these. */
  private static final long NEVER_READ = 0;

  private static final long RELEASED = -1;

  private static final String ROW = " WHERE topic_id = $topic";

  /** How an attempt to become the reader has ended. */
  public enum Reading {
    /** Another live member is the reader. */
    TAKEN,
    FIRST,
    SUCCESSOR
  }

  private final Sql sql;

  IntakeState(Sql sql) {
    this.sql = sql;
  }

  /** Makes the member the reader, and fences the last storer, unless a live member reads. */
  public Reading readIfFree(Member member) {
    long reader = sql.number("SELECT reader FROM baton_intake" + ROW);
    if (reader != member.id() && Roster.members(sql).contains(reader)) {
      return Reading.TAKEN;
    }
    return sql.transaction(
        () -> {
          Arrivals.lock(sql);
          if (sql.update(
                  "UPDATE baton_intake SET reader = ?" + ROW + " AND reader = ?",
                  member.id(),
                  reader)
              == 0) {
            return Reading.TAKEN;
          }
          new Arrivals(sql).beginTerm();
          return reader == NEVER_READ ? Reading.FIRST : Reading.SUCCESSOR;
        });
  }

  public void stopReading(Member member) {
    sql.update(
        "UPDATE baton_intake SET reader = ?" + ROW + " AND reader = ?", RELEASED, member.id());
  }

  /** Records the intake's bindings, as a text of the caller's, and returns the one before. */
  public String swapBindings(String bindings) {
    String before =
        sql.first(
                "SELECT bindings FROM baton_intake" + ROW + " AND bindings IS NOT NULL",
                (row, i) -> row.getString(1))
            .orElse("");
    sql.update("UPDATE baton_intake SET bindings = ?" + ROW, bindings);
    return before;
  }

  /**
   * Adds the counts that release 0.1 did not have. Most groups have none, and cost no statement.
   */
  void count(IntakeCounts counts) {
    if (counts.unbatched() + counts.filtered() + counts.mixedPriorities() > 0) {
      sql.update(
          "UPDATE baton_intake SET unbatched = unbatched + ?, filtered = filtered + ?, mixed_priorities = mixed_priorities + ?"
              + ROW,
          counts.unbatched(),
          counts.filtered(),
          counts.mixedPriorities());
    }
  }
}
