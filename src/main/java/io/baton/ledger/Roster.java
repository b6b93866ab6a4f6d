package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.Member;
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
   * @param reader the member that reads the source queue, if there is such a member
   * @param held the batch that an operator is repairing, which no member should own
   */
  public record Roll(
      List<Lease> leases,
      long group,
      long nudges,
      boolean paused,
      long reader,
      @Nullable String held) {
    public boolean has(long member) {
      return leases.stream().anyMatch(lease -> lease.member().id() == member);
    }
  }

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

  /** Changes what a member's lease says. {@link Leases} renews it. */
  public void tell(Member member, long will, boolean accepting) {
    connection.use(
        () ->
            leaseSql.update(
                "UPDATE baton_node SET will = ?, accepting = ? WHERE topic_id = $topic AND member = ?",
                will,
                accepting,
                member.id()));
  }

  /** Reads on a pooled connection, so that no renewal is held up. */
  public Roll roll() {
    return requireNonNull(Leases.read(sql, List.of(sql.topic())).get(sql.topic()));
  }

  public List<Lease> leases() {
    return roll().leases();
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
