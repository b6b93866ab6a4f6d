package io.baton.ledger;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node's own ledger under pinned and lowest-ip, where the broker holds what is unfinished. */
public final class Replica {
  private static final int PAGE = 1000;

  /** Says that a message is finished. */
  public record Receipt(
      String msgId, String batch, long position, int digest, MessageState state) {}

  /**
   * Where an operator has moved the pin.
   *
   * @param base the pinned-ip that it overrides
   * @param version rises with each move
   */
  public record Pin(String base, String ip, long version) {}

  private final Sql sql;
  private final Backlog backlog;

  Replica(Sql sql, Backlog backlog) {
    this.sql = sql;
    this.backlog = backlog;
  }

  /** Drops every unfinished message and claim. The broker delivers those messages again. */
  public void forgetUnfinished() {
    sql.transaction(
        () -> {
          Arrivals.lock(sql);
          sql.update("UPDATE baton_tally SET parked = 0 WHERE topic_id = $topic");
          for (List<String> page = backlog.batches("", PAGE);
              !page.isEmpty();
              page = backlog.batches(page.get(page.size() - 1), PAGE)) {
            List<BatchHead> heads =
                backlog.heads(page).stream().filter(head -> !Ids.isLone(head.batch())).toList();
            sql.replace(
                "baton_batch",
                new Rows()
                    .text("batch", heads, BatchHead::batch)
                    .number("tail", heads, head -> head.position() - 1));
          }
          sql.update("DELETE FROM baton_claim WHERE topic_id = $topic");
          String waiting = " FROM baton_waiting WHERE topic_id = $topic AND state = $waiting";
          deleteIds(
              sql.query("SELECT msg_id" + waiting + " FOR UPDATE", (row, i) -> row.getString(1)));
          return Arrivals.received(sql, -sql.update("DELETE" + waiting));
        });
  }

  /**
   * Records what a leader has finished, unless this ledger has it already.
   *
   * @param leading whether this node's own waiting messages and positions are the later ones
   * @return false, with nothing recorded, if this node leads and has one of them as waiting
   */
  public boolean keep(List<Receipt> receipts, String nodeId, String nodeIp, boolean leading) {
    return sql.transaction(
        () -> {
          Arrivals.lock(sql);
          long group = -Claims.nextEpoch(sql); // A number that no group of the storer's has.
          Map<String, Entries.Entry> entries =
              new Entries(sql).byId(receipts.stream().map(Receipt::msgId).toList());
          if (leading && entries.values().stream().anyMatch(one -> !one.state().isFinished())) {
            return false;
          }
          List<Receipt> news =
              receipts.stream()
                  .filter(receipt -> isNews(receipt, entries.get(receipt.msgId())))
                  .toList();
          List<StoredMessage> outdated =
              news.stream()
                  .map(receipt -> entries.get(receipt.msgId()))
                  .filter(Objects::nonNull)
                  .map(Entries.Entry::stored)
                  .toList();
          int wereWaiting = new Entries(sql).deleteWaiting(outdated);
          deleteIds(outdated.stream().map(StoredMessage::msgId).toList());
          insert(news, group, nodeId, nodeIp);
          if (!leading) {
            Map<String, Long> tails =
                news.stream()
                    .filter(receipt -> !Ids.isLone(receipt.batch()))
                    .collect(Collectors.toMap(Receipt::batch, Receipt::position, Math::max));
            // A leader that is new to a batch begins at 1, and positions here must not fall.
            sql.numbers("baton_batch", "tail", tails.keySet())
                .forEach((batch, tail) -> tails.merge(batch, tail, Math::max));
            sql.replace(
                "baton_batch",
                new Rows()
                    .text("batch", tails.entrySet(), Map.Entry::getKey)
                    .number("tail", tails.entrySet(), Map.Entry::getValue));
          }
          long dead = news.stream().filter(receipt -> receipt.state() == MessageState.DEAD).count();
          sql.update(
              "UPDATE baton_tally SET handled = handled + ?, dead = dead + ? WHERE topic_id = $topic AND member = 0",
              news.size() - dead,
              dead);
          Arrivals.received(sql, news.size() - wereWaiting);
          return true;
        });
  }

  private void deleteIds(List<String> msgIds) {
    sql.updateEach("DELETE FROM baton_message WHERE topic_id = $topic AND msg_id", msgIds);
  }

  private void insert(List<Receipt> news, long group, String nodeId, String nodeIp) {

    sql.insert(
        "baton_message",
        new Rows()
            .text("msg_id", news, Receipt::msgId)
            .text("batch", news, Receipt::batch)
            .number("pos", news, Receipt::position)
            .number("digest", news, Receipt::digest)
            .number("state", news, receipt -> receipt.state().code())
            .number("group_no", news, receipt -> group));
    new Finishes(sql)
        .write(
            news.stream()
                .map(
                    receipt ->
                        new StoredMessage(
                            receipt.batch(), receipt.position(), receipt.msgId(), group, 0, null))
                .toList(),
            nodeId,
            nodeIp);
  }

  private static boolean isNews(Receipt receipt, Entries.@Nullable Entry known) {
    return known == null
        || known.state() == MessageState.WAITING
        || (known.state() == MessageState.DEAD && receipt.state() == MessageState.HANDLED);
  }

  /** Of the messages that were finished last, those that this node finished. */
  public List<Receipt> latest(String nodeId, int count) {
    Set<String> mine = new HashSet<>();
    new Finishes(sql)
        .latest(count).stream()
            .filter(finish -> finish.nodeId().equals(nodeId))
            .forEach(finish -> mine.addAll(finish.msgIds()));
    return new Entries(sql)
        .find(mine).stream()
            .filter(entry -> entry.state() != MessageState.WAITING)
            .map(
                entry ->
                    new Receipt(
                        entry.msgId(),
                        entry.batch(),
                        entry.position(),
                        entry.digest(),
                        entry.state()))
            .toList();
  }

  public Optional<Pin> pin() {
    return sql.first(
        "SELECT pin_base, pin_ip, pin_at FROM baton_topic WHERE topic_id = $topic AND pin_ip IS NOT NULL",
        (row, i) -> new Pin(row.getString(1), row.getString(2), row.getLong(3)));
  }

  public void keep(Pin pin) {
    sql.update(
        "UPDATE baton_topic SET pin_base = ?, pin_ip = ?, pin_at = ? WHERE topic_id = $topic",
        pin.base(),
        pin.ip(),
        pin.version());
  }
}
