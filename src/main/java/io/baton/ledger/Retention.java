package io.baton.ledger;

import io.baton.ledger.model.MessageState;
import io.baton.message.Ids;
import java.time.Duration;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Forgets finished messages, and the batches whose last message has been forgotten. */
public final class Retention {
  /** A step holds up the storer, for about as long as a group of this size would. */
  private static final int STEP = 1000;

  private final Sql sql;
  private final Backlog backlog;
  private final Finishes finishes;

  Retention(Sql sql, Backlog backlog) {
    this.sql = sql;
    this.backlog = backlog;
    this.finishes = new Finishes(sql);
  }

  /** Purges some of what finished longer ago than this. Returns whether more may be due. */
  public boolean purgeStep(Duration retention) {
    sql.compact();
    if (!finishes.hasOlder(retention)) {
      return false;
    }
    return sql.transaction(
        () -> {
          Arrivals.lock(sql); // No batch gains a message while it is judged to have none.
          List<Finishes.Finish> due = finishes.oldest(retention, STEP);
          Map<String, Entries.Entry> entries =
              new Entries(sql)
                  .byId(
                      due.stream().flatMap(finish -> finish.msgIds().stream()).distinct().toList());
          var expired = new IdentityHashMap<Finishes.Finish, List<Entries.Entry>>();
          for (Finishes.Finish finish : due) {
            // An id that now has another group was redriven or sent again, and must be kept.
            expired.put(
                finish,
                finish.msgIds().stream()
                    .map(entries::get)
                    .filter(
                        entry ->
                            entry != null
                                && entry.group() == finish.group()
                                && entry.state() != MessageState.WAITING)
                    .toList());
          }
          Set<String> owned =
              forgetBatches(expired.values().stream().flatMap(List::stream).toList());
          expired
              .values()
              .removeIf(
                  messages -> messages.stream().anyMatch(entry -> owned.contains(entry.batch())));
          finishes.delete(expired.keySet());
          sql.updateEach(
              "DELETE FROM baton_message WHERE topic_id = $topic AND msg_id",
              expired.values().stream().flatMap(List::stream).map(Entries.Entry::msgId).toList());
          return expired.keySet().stream().mapToInt(finish -> finish.msgIds().size()).sum() >= STEP;
        });
  }

  /**
   * Forgets the batches that end with these messages. Returns those that must wait, since a lane
   * still counts on from their last position.
   */
  private Set<String> forgetBatches(List<Entries.Entry> messages) {
    Map<String, Long> last =
        messages.stream()
            .collect(Collectors.toMap(Entries.Entry::batch, Entries.Entry::position, Math::max));
    Set<String> ended = new HashSet<>(last.keySet());
    sql.numbers("baton_batch", "tail", ended)
        .forEach(
            (batch, tail) -> {
              if (tail > last.getOrDefault(batch, 0L)) {
                ended.remove(batch);
              }
            });
    backlog.heads(ended).forEach(head -> ended.remove(head.batch()));
    ended.removeAll(sql.numbers("baton_gap", "missing", ended).keySet());
    Map<String, Long> claims = sql.numbers("baton_claim", "member", ended);
    Set<Long> live = Roster.members(sql);
    Set<String> owned =
        claims.entrySet().stream()
            .filter(claim -> live.contains(claim.getValue()))
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    ended.removeAll(owned);
    sql.updateEach(
        "DELETE FROM baton_claim WHERE topic_id = $topic AND batch",
        ended.stream().filter(claims::containsKey).toList());
    sql.updateEach(
        "DELETE FROM baton_batch WHERE topic_id = $topic AND batch",
        ended.stream().filter(batch -> !Ids.isLone(batch)).toList());
    return owned;
  }
}
