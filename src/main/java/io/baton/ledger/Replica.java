package io.baton.ledger;

import io.baton.message.Ids;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node's own ledger under pinned and lowest-ip, where the broker holds what is unfinished. */
public final class Replica {
  private static final int PAGE = 1000;

  /** Says that a message is finished. */
  public record Receipt(String msgId, String batch, long position, int digest, State state) {}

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
          lock();
          for (List<String> page = backlog.batches("", PAGE);
              !page.isEmpty();
              page = backlog.batches(page.get(page.size() - 1), PAGE)) {
            List<Head> heads =
                backlog.heads(page).stream().filter(head -> !Ids.isLone(head.batch())).toList();
            sql.replace(
                "baton_batch",
                new Rows()
                    .text("batch", heads, Head::batch)
                    .number("tail", heads, head -> head.position() - 1));
          }
          sql.update("DELETE FROM baton_claim WHERE topic_id = $topic");
          return received(
              -sql.update("DELETE FROM baton_message WHERE topic_id = $topic AND state = 0"));
        });
  }

  /**
   * Records what a leader has finished, as far as it is news.
   *
   * @param leading whether this node's own waiting messages and positions are the later ones
   */
  public void keep(List<Receipt> receipts, String nodeId, String nodeIp, boolean leading) {
    sql.transaction(
        () -> {
          lock();
          Map<String, State> known = new HashMap<>();
          new Arrivals(sql)
              .known(receipts.stream().map(Receipt::msgId).toList())
              .forEach(row -> known.put(row.msgId(), row.state()));
          List<Receipt> news =
              receipts.stream()
                  .filter(receipt -> isNews(receipt, known.get(receipt.msgId()), leading))
                  .toList();
          sql.updateEach(
              "DELETE FROM baton_message WHERE topic_id = $topic AND msg_id",
              news.stream().map(Receipt::msgId).filter(known::containsKey).toList());
          long now = sql.number("SELECT $now");
          sql.insert(
              "baton_message",
              new Rows()
                  .text("msg_id", news, Receipt::msgId)
                  .text("batch", news, Receipt::batch)
                  .number("pos", news, Receipt::position)
                  .number("digest", news, Receipt::digest)
                  .number("state", news, receipt -> receipt.state() == State.DEAD ? 2 : 1)
                  .number("group_no", news, receipt -> 0)
                  .number("bytes", news, receipt -> 0)
                  .number("finished_at", news, receipt -> now)
                  .text("node_id", news, receipt -> nodeId)
                  .text("node_ip", news, receipt -> nodeIp));
          if (!leading) {
            Map<String, Long> tails =
                news.stream()
                    .filter(receipt -> !Ids.isLone(receipt.batch()))
                    .collect(Collectors.toMap(Receipt::batch, Receipt::position, Math::max));
            sql.replace(
                "baton_batch",
                new Rows()
                    .text("batch", tails.entrySet(), Map.Entry::getKey)
                    .number("tail", tails.entrySet(), Map.Entry::getValue));
          }
          long dead = news.stream().filter(receipt -> receipt.state() == State.DEAD).count();
          sql.update(
              "UPDATE baton_tally SET handled = handled + ?, dead = dead + ? WHERE topic_id = $topic AND member = 0",
              news.size() - dead,
              dead);
          return received(
              news.stream().filter(receipt -> known.get(receipt.msgId()) != State.WAITING).count());
        });
  }

  private static boolean isNews(Receipt receipt, @Nullable State known, boolean leading) {
    return known == null
        || (known == State.WAITING && !leading)
        || (known == State.DEAD && receipt.state() == State.HANDLED);
  }

  /** Of the messages that were finished last, those that this node finished. */
  public List<Receipt> latest(String nodeId, int count) {
    return sql.query(
        "SELECT * FROM (SELECT msg_id, batch, pos, digest, state, node_id FROM baton_message"
            + " WHERE topic_id = $topic AND finished_at > 0"
            + " ORDER BY topic_id DESC, finished_at DESC LIMIT ?) m WHERE node_id = ?",
        (row, i) ->
            new Receipt(
                row.getString(1),
                row.getString(2),
                row.getLong(3),
                row.getInt(4),
                State.read(row, "state")),
        count,
        nodeId);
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

  /** Keeps the storer out. */
  private void lock() {
    received(0);
  }

  private int received(long more) {
    return sql.update(
        "UPDATE baton_topic SET received = received + ? WHERE topic_id = $topic", more);
  }
}
