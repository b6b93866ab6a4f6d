package io.baton.ledger;

import io.baton.ledger.model.Member;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What members tell each other of their handlers. They read it with the {@link Roster}'s roll. */
public final class HandlerStates {
  private static final String ROW = " WHERE topic_id = $topic AND member = ?";

  /**
   * A member's handler.
   *
   * @param asking whether the member asks for a batch, to probe its service with
   * @param loan the batch that another member has lent it for that
   */
  public record State(boolean down, boolean asking, @Nullable String loan) {}

  private final Sql sql;
  private final Sql leaseSql;
  private final LeaseConnection connection;

  HandlerStates(Sql sql, LeaseConnection connection) {
    this.sql = sql;
    this.leaseSql = sql.on(connection);
    this.connection = connection;
  }

  /** Adds a joining member's row, and removes the rows of those that have gone. */
  static void add(Sql sql, long member) {
    Set<Long> live = Roster.members(sql);
    sql
        .query(
            "SELECT member FROM baton_handler WHERE topic_id = $topic", (row, i) -> row.getLong(1))
        .stream()
        .filter(other -> !live.contains(other))
        .forEach(gone -> sql.update("DELETE FROM baton_handler" + ROW, gone));
    sql.update("INSERT INTO baton_handler (topic_id, member) VALUES ($topic, ?)", member);
  }

  /** Says how the member's handler is, and gives back its loan. */
  public void tell(Member member, boolean down, boolean asking) {
    connection.use(
        () ->
            leaseSql.update(
                "UPDATE baton_handler SET down = ?, asking = ?, loan = NULL" + ROW,
                down,
                asking,
                member.id()));
  }

  /** Returns false if the member asks no longer. */
  public boolean lend(String batch, long borrower) {
    return sql.update(
            "UPDATE baton_handler SET asking = FALSE, loan = ?" + ROW + " AND asking",
            batch,
            borrower)
        > 0;
  }
}
