package io.baton.ledger;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Member;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/** Who owns which batch. A claim holds until its member releases it or is expelled. */
public final class Claims {
  /**
   * A batch that was won, and where to go on with it.
   *
   * @param editedGroup up to this group, an announcement may have a body that has been corrected
   */
  public record Claim(BatchHead head, long epoch, long editedGroup) {}

  /**
   * What became of a request.
   *
   * @param drained the batches that had no other owner, and nothing waiting
   */
  public record Result(List<Claim> won, Set<String> drained) {}

  private final Sql sql;
  private final Backlog backlog;

  Claims(Sql sql, Backlog backlog) {
    this.sql = sql;
    this.backlog = backlog;
  }

  /**
   * Claims those batches that have work, no other live owner, and a head that the caller wants.
   *
   * @param fixedEpoch for a strategy whose epochs do not come from the ledger
   * @throws Fenced if the member has been expelled
   */
  public Result claim(
      Member member,
      Collection<String> batches,
      Predicate<BatchHead> wanted,
      OptionalLong fixedEpoch) {
    return sql.transaction(
        () -> {
          // nextEpoch runs even with a fixed epoch, because it takes the lock.
          long epoch = fixedEpoch.orElse(nextEpoch(sql));
          Set<Long> live = Roster.members(sql);
          if (!live.contains(member.id())) {
            throw Fenced.expelled();
          }
          Orders orders = orders();
          if (orders.paused()) {
            return new Result(List.of(), Set.of());
          }
          Set<String> free = new HashSet<>(batches);
          Set<String> orphans = new HashSet<>();
          Map<String, Long> owners = sql.numbers("baton_claim", "member", batches);
          for (var owner : owners.entrySet()) {
            if (!live.contains(owner.getValue())) {
              orphans.add(owner.getKey());
            } else if (owner.getValue() != member.id()) {
              free.remove(owner.getKey());
            }
          }
          // The heads are read after the owners, so all that the last owner finished is visible.
          List<BatchHead> heads = backlog.heads(free);
          heads.forEach(head -> free.remove(head.batch()));
          List<BatchHead> won = heads.stream().filter(wanted).toList();
          sql.save(
              "baton_claim",
              won,
              head -> owners.containsKey(head.batch()),
              some ->
                  new Rows()
                      .text("batch", some, BatchHead::batch)
                      .number("member", some, head -> member.id())
                      .text("node_id", some, head -> member.nodeId())
                      .text("node_ip", some, head -> member.nodeIp())
                      .number("epoch", some, head -> epoch));
          return new Result(
              blame(won, orphans).stream()
                  .map(head -> new Claim(head, epoch, orders.editedGroup()))
                  .toList(),
              free);
        });
  }

  private record Orders(boolean paused, long editedGroup) {}

  private Orders orders() {
    return sql.first(
            "SELECT paused, edited_group FROM baton_epoch e"
                + " JOIN baton_repair r ON r.topic_id = e.topic_id WHERE e.topic_id = $topic",
            (row, i) -> new Orders(row.getBoolean(1), row.getLong(2)))
        .orElseThrow();
  }

  /** Counts a crash against the heads that were taken from a dead member. */
  private List<BatchHead> blame(List<BatchHead> heads, Set<String> orphans) {
    List<Object[]> blamed = new ArrayList<>();
    List<BatchHead> updated = new ArrayList<>();
    for (BatchHead head : heads) {
      FailureHistory was = head.history();
      if (orphans.contains(head.batch())
          && was.crashes() < FailureHistory.WATCHED
          && head.dueInMillis() <= 0) {
        blamed.add(new Object[] {head.batch(), head.position(), head.msgId()});
        FailureHistory now =
            new FailureHistory(was.attempts(), was.crashes() + 1, was.parked(), was.bury());
        updated.add(
            new BatchHead(
                head.batch(),
                head.position(),
                head.msgId(),
                head.group(),
                0,
                head.avoid(),
                now,
                head.failingFor()));
      } else {
        updated.add(head);
      }
    }
    sql.batch("UPDATE baton_waiting SET crashes = crashes + 1" + Entries.WAITING_ROW, blamed);
    return updated;
  }

  /**
   * Gives up these batches.
   *
   * @param nudge whether work may be left, so that the other members should look for it
   */
  public void release(Member member, Collection<String> batches, boolean nudge) {
    sql.transaction(
        () -> {
          // Also waits for a claim of this member's whose outcome is unknown.
          sql.update(
              "UPDATE baton_epoch SET nudges = nudges + ? WHERE topic_id = $topic", nudge ? 1 : 0);
          return sql.updateEach(
              "DELETE FROM baton_claim WHERE topic_id = $topic AND member = ? AND batch",
              batches,
              member.id());
        });
  }

  /** Takes the topic's next epoch, and the lock that goes with it. */
  static long nextEpoch(Sql sql) {
    sql.update("UPDATE baton_epoch SET epoch = epoch + 1 WHERE topic_id = $topic");
    return sql.number("SELECT epoch FROM baton_epoch WHERE topic_id = $topic");
  }
}
