package io.baton.ledger;

import io.baton.ledger.model.Numbering;
import java.util.List;
import java.util.function.Supplier;

/** Batches that wait for a missing number. Any node may move them on. */
public final class Gaps {
  private static final int PAGE = 200;

  private final Sql sql;

  Gaps(Sql sql) {
    this.sql = sql;
  }

  /**
   * Parks or skips the gaps whose time is up, and returns them as text for a log.
   *
   * @param timeouts false to move on only the batches that lack nothing
   */
  public List<String> resolveDue(Numbering numbering, boolean timeouts) {
    String due =
        "SELECT batch FROM baton_gap WHERE topic_id = $topic AND due_at <= "
            + (timeouts ? "$now" : "0")
            + " LIMIT "
            + PAGE;
    // A batch that was parked under other settings is due now.
    String parked =
        "SELECT batch FROM baton_gap WHERE topic_id = $topic AND parked = 1 LIMIT " + PAGE;
    for (String query : timeouts && numbering.skipsGaps() ? List.of(due, parked) : List.of(due)) {
      if (!sql.query(query, (row, i) -> i).isEmpty()) {
        return resolve(
            () -> sql.query(query, (row, i) -> row.getString(1)), numbering, numbering.skipsGaps());
      }
    }
    return List.of();
  }

  /**
   * Passes over a batch's missing numbers at once, if {@code missing} is still the first of them.
   */
  public boolean skip(String batch, long missing, Numbering numbering) {
    String query =
        "SELECT batch FROM baton_gap WHERE topic_id = $topic AND batch = ? AND missing = ?";
    return !resolve(
            () -> sql.query(query, (row, i) -> row.getString(1), batch, missing), numbering, true)
        .isEmpty();
  }

  private List<String> resolve(Supplier<List<String>> batches, Numbering numbering, boolean skip) {
    return sql.transaction(
        () -> {
          Arrivals.lock(sql);
          List<String> ended = new Placement(sql, numbering, 0).resolve(batches.get(), skip);
          OperatorCommands.nudge(sql);
          return ended;
        });
  }
}
