package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.model.Member;
import io.baton.support.Reused;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Renews and reads the leases of all of a node's topics, in one statement each. */
public final class Leases {
  private static final String ROLL =
      "SELECT n.member, n.node_id, n.node_ip, n.process, n.beats, $now - n.seen_at, n.will, n.accepting, t.group_no, e.nudges, e.paused,"
          + " h.member, h.down, h.asking, h.loan, i.reader, t.topic_id,"
          + " CASE WHEN r.held_until > $now THEN r.held_batch END"
          + " FROM baton_topic t JOIN baton_epoch e ON e.topic_id = t.topic_id"
          + " LEFT JOIN baton_intake i ON i.topic_id = t.topic_id"
          + " LEFT JOIN baton_repair r ON r.topic_id = t.topic_id"
          + " LEFT JOIN baton_node n ON n.topic_id = t.topic_id"
          + " LEFT JOIN baton_handler h ON h.topic_id = n.topic_id AND h.member = n.member"
          + " WHERE t.topic_id IN ($topics) ORDER BY t.topic_id, n.member";

  private final Sql sql;
  private final LeaseConnection connection;
  private final Set<Ledger> watched = ConcurrentHashMap.newKeySet();
  private final Reused<Map<Ledger, Roster.Roll>> recent =
      new Reused<>(Duration.ofMillis(200), this::watchedRolls);

  Leases(Sql sql, LeaseConnection connection) {
    this.sql = sql;
    this.connection = connection;
  }

  /**
   * Proves that the process is alive in these topics. Those that have expelled it stay as they are.
   */
  public void renew(String process, Collection<Ledger> ledgers) {
    if (!ledgers.isEmpty()) {
      connection.use(
          () ->
              sql.updateAll(
                  "UPDATE baton_node SET beats = beats + 1, seen_at = $now WHERE topic_id IN ($topics) AND process = ?",
                  numbers(ledgers),
                  process));
    }
  }

  /** Each ledger keeps its roll as its latest. */
  public Map<Ledger, Roster.Roll> rolls(Collection<Ledger> ledgers) {
    Map<Integer, Roster.Roll> byNumber = connection.use(() -> read(sql, numbers(ledgers)));
    Map<Ledger, Roster.Roll> rolls = new HashMap<>();
    for (Ledger ledger : ledgers) {
      Roster.Roll roll = requireNonNull(byNumber.get(ledger.number()), "A topic's row is gone");
      ledger.saw(roll);
      rolls.put(ledger, roll);
    }
    return rolls;
  }

  /** For topics that hold no lease, and only look: a roll that may be a fifth of a second old. */
  Roster.Roll recentRoll(Ledger ledger) {
    watched.add(ledger);
    return requireNonNull(recent.get(rolls -> rolls.containsKey(ledger)).get(ledger));
  }

  /** A standby reads none, and a failure of its first read as the leader would end that tenure. */
  private Map<Ledger, Roster.Roll> watchedRolls() {
    connection.dropIfIdle();
    return rolls(List.copyOf(watched));
  }

  static List<Integer> numbers(Collection<Ledger> ledgers) {
    return ledgers.stream().map(Ledger::number).sorted().toList();
  }

  static Map<Integer, Roster.Roll> read(Sql sql, List<Integer> topics) {
    Map<Integer, Roster.Roll> rolls = new HashMap<>();
    sql.queryAll(
        ROLL,
        topics,
        row -> {
          int topic = row.getInt(17);
          Roster.Roll roll = rolls.get(topic);
          if (roll == null) {
            roll =
                new Roster.Roll(
                    new ArrayList<>(),
                    row.getLong(9),
                    row.getLong(10),
                    row.getBoolean(11),
                    row.getLong(16),
                    row.getString(18));
            rolls.put(topic, roll);
          }
          if (row.getLong(1) != 0) {
            roll.leases().add(lease(row));
          }
        });
    return rolls;
  }

  private static Roster.Lease lease(ResultSet row) throws SQLException {
    return new Roster.Lease(
        new Member(row.getLong(1), row.getString(2), row.getString(3)),
        row.getString(4),
        row.getLong(5),
        row.getLong(6),
        row.getLong(7),
        row.getBoolean(8),
        row.getLong(12) == 0
            ? null
            : new HandlerStates.State(row.getBoolean(13), row.getBoolean(14), row.getString(15)));
  }
}
