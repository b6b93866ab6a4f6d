package io.baton.ledger;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Member;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The members of a topic and their leases. */
public final class Roster {
  /**
   * A member counts its finishes in this many rows, so that its commits seldom wait for each other.
   * Beyond these, each transaction of a handler has a row to itself.
   */
  static final int SLOTS = 16;

  /**
   * A member's lease.
   *
   * @param beats rises with every renewal
   * @param will the number of the last will that it holds at the broker
   * @param accepting whether it takes batches
   * @param handler null if it runs release 0.1, which does not say
   */
  public record Lease(
      Member member,
      String process,
      long beats,
      long ageMillis,
      long will,
      boolean accepting,
      HandlerStates.@Nullable State handler) {}

  /**
   * Everything that a member watches.
   *
   * @param group the last group stored
   * @param nudges rises when members should look for work that no announcement brings
   */
  public record Roll(List<Lease> leases, long group, long nudges, boolean paused) {}

  private final Sql sql;
  private final Sql leaseSql;
  private final LeaseConnection connection;

  Roster(Sql sql, LeaseConnection connection) {
    this.sql = sql;
    this.leaseSql = sql.on(connection);
    this.connection = connection;
  }

  /** Empty if a member with this node id is there. */
  public Optional<Member> join(String nodeId, String nodeIp, String process) {
    return join(nodeId, nodeIp, process, 0);
  }

  /** The same for a member whose transactional handler has this many transactions open at once. */
  public Optional<Member> join(String nodeId, String nodeIp, String process, int transactions) {
    return sql.transaction(
        () -> {
          long id = Claims.nextEpoch(sql);
          if (sql.number(
                  "SELECT member FROM baton_node WHERE topic_id = $topic AND node_id = ?", nodeId)
              != 0) {
            return Optional.empty();
          }
          sql.update(
              "INSERT INTO baton_node (topic_id, member, node_id, node_ip, process, seen_at) VALUES ($topic, ?, ?, ?, ?, $now)",
              id,
              nodeId,
              nodeIp,
              process);
          HandlerStates.add(sql, id);
          List<Integer> slots = IntStream.range(0, SLOTS + transactions).boxed().toList();
          sql.insert(
              "baton_tally",
              new Rows().number("member", slots, slot -> id).number("slot", slots, slot -> slot));
          return Optional.of(new Member(id, nodeId, nodeIp));
        });
  }

  /**
   * Proves that the member is alive.
   *
   * @throws Fenced if the member has been expelled
   */
  public void renew(Member member, long will, boolean accepting) {
    String renew =
        "UPDATE baton_node SET beats = beats + 1, seen_at = $now, will = ?, accepting = ? WHERE topic_id = $topic AND member = ?";
    if (connection.use(() -> leaseSql.update(renew, will, accepting, member.id())) == 0) {
      throw Fenced.expelled();
    }
  }

  public Roll roll() {
    return connection.use(() -> roll(leaseSql));
  }

  /** Reads the leases for an operator, on a pooled connection, so that no renewal is held up. */
  public List<Lease> leases() {
    return roll(sql).leases();
  }

  private static Roll roll(Sql sql) {
    List<Roll> rows =
        sql.query(
            "SELECT n.member, n.node_id, n.node_ip, n.process, n.beats, $now - n.seen_at, n.will, n.accepting, t.group_no, e.nudges, e.paused,"
                + " h.member, h.down, h.asking, h.loan"
                + " FROM baton_topic t JOIN baton_epoch e ON e.topic_id = t.topic_id"
                + " LEFT JOIN baton_node n ON n.topic_id = t.topic_id"
                + " LEFT JOIN baton_handler h ON h.topic_id = n.topic_id AND h.member = n.member"
                + " WHERE t.topic_id = $topic ORDER BY n.member",
            (row, i) ->
                new Roll(
                    row.getLong(1) == 0 ? List.of() : List.of(lease(row)),
                    row.getLong(9),
                    row.getLong(10),
                    row.getBoolean(11)));
    Roll first = rows.get(0);
    return new Roll(
        rows.stream().flatMap(row -> row.leases().stream()).toList(),
        first.group(),
        first.nudges(),
        first.paused());
  }

  private static Lease lease(ResultSet row) throws SQLException {
    return new Lease(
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

  /** Ends the open transactions of the lease's process, which would hold up its expulsion. */
  public void endSessions(Lease lease) {
    sql.endSessions(lease.process());
  }

  /** Ends a membership unless it has been renewed since this lease was read. */
  public boolean expelIfSilent(Lease lease) {
    return remove(lease.member(), lease.beats());
  }

  public void leave(Member member) {
    remove(member, Long.MAX_VALUE);
  }

  private boolean remove(Member member, long beats) {
    return sql.transaction(
        () -> {
          if (sql.update(
                  "DELETE FROM baton_node WHERE topic_id = $topic AND member = ? AND beats <= ?",
                  member.id(),
                  beats)
              == 0) {
            return false;
          }
          String rows = " FROM baton_tally WHERE topic_id = $topic AND member = ?";
          List<long[]> counts =
              sql.query(
                  "SELECT handled, dead, parked" + rows + " FOR UPDATE",
                  (row, i) -> new long[] {row.getLong(1), row.getLong(2), row.getLong(3)},
                  member.id());
          sql.update("DELETE" + rows, member.id());
          sql.update(
              "UPDATE baton_tally SET handled = handled + ?, dead = dead + ?, parked = parked + ? WHERE topic_id = $topic AND member = 0",
              counts.stream().mapToLong(count -> count[0]).sum(),
              counts.stream().mapToLong(count -> count[1]).sum(),
              counts.stream().mapToLong(count -> count[2]).sum());
          return true;
        });
  }

  static Set<Long> members(Sql sql) {
    return Set.copyOf(
        sql.query(
            "SELECT member FROM baton_node WHERE topic_id = $topic", (row, i) -> row.getLong(1)));
  }
}
