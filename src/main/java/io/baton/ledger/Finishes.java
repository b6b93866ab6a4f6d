package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.StoredMessage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * The log of who finished which messages, and when. One row names all that one commit finished of
 * one group, so a finish writes no index entry for each message, and a message's group finds its
 * row.
 */
final class Finishes {
  /** No id can contain this character. */
  private static final String SEPARATOR = "\0";

  /** A row of the log. */
  record Finish(
      long group, long nonce, long at, String nodeId, String nodeIp, List<String> msgIds) {}

  private static final String COLUMNS =
      "SELECT group_no, nonce, finished_at, node_id, node_ip, msg_ids";
  private static final String FROM = " FROM baton_finish WHERE topic_id = $topic AND ";
  private static final String OLDER =
      "finished_at > 0 AND finished_at < ? ORDER BY topic_id, finished_at";

  private final Sql sql;

  Finishes(Sql sql) {
    this.sql = sql;
  }

  static Rows rows(List<StoredMessage> messages, String nodeId, String nodeIp) {
    var groups =
        messages.stream()
            .collect(
                Collectors.groupingBy(
                    StoredMessage::group,
                    Collectors.mapping(StoredMessage::msgId, Collectors.toList())))
            .entrySet();
    return new Rows()
        .number("group_no", groups, Map.Entry::getKey)
        .number("nonce", groups, group -> ThreadLocalRandom.current().nextLong())
        .number("messages", groups, group -> group.getValue().size())
        .text("node_id", groups, group -> nodeId)
        .text("node_ip", groups, group -> nodeIp)
        .bytes("msg_ids", groups, group -> pack(group.getValue()));
  }

  static byte[] pack(List<String> msgIds) {
    return String.join(SEPARATOR, msgIds).getBytes(UTF_8);
  }

  static List<String> unpack(byte[] packed) {
    return List.of(new String(packed, UTF_8).split(SEPARATOR, -1));
  }

  void write(List<StoredMessage> messages, String nodeId, String nodeIp) {
    sql.insert("baton_finish", rows(messages, nodeId, nodeIp));
  }

  Optional<Finish> of(long group, String msgId) {
    return sql.query(COLUMNS + FROM + "group_no = ?", Finishes::finish, group).stream()
        .filter(finish -> finish.msgIds().contains(msgId))
        .min(Comparator.comparingLong(Finish::at));
  }

  List<Finish> latest(int messages) {
    return first(
        messages,
        "finished_at > 0 AND finished_at > ? ORDER BY topic_id DESC, finished_at DESC",
        0);
  }

  List<Finish> oldest(Duration olderThan, int messages) {
    return first(messages, OLDER, cutoff(olderThan));
  }

  boolean hasOlder(Duration than) {
    return sql.number("SELECT messages" + FROM + OLDER + " LIMIT 1", cutoff(than)) > 0;
  }

  /** Reads the cutoff as a plain number, so that an index scan can stop at it. */
  private long cutoff(Duration age) {
    return sql.number("SELECT $now") - age.toMillis();
  }

  /** As many of the first rows as it takes to name this many messages. */
  private List<Finish> first(int messages, String selection, long argument) {
    int rows = 0;
    long left = messages;
    for (int size :
        sql.query(
            "SELECT messages" + FROM + selection + " LIMIT ?",
            (row, i) -> row.getInt(1),
            argument,
            messages)) {
      rows += left > 0 ? 1 : 0;
      left -= size;
    }
    return sql.query(COLUMNS + FROM + selection + " LIMIT ?", Finishes::finish, argument, rows);
  }

  void delete(Collection<Finish> finishes) {
    sql.batch(
        "DELETE" + FROM + "group_no = ? AND nonce = ?",
        finishes.stream().map(finish -> new Object[] {finish.group(), finish.nonce()}).toList());
  }

  private static Finish finish(ResultSet row, int index) throws SQLException {
    return new Finish(
        row.getLong(1),
        row.getLong(2),
        row.getLong(3),
        row.getString(4),
        row.getString(5),
        unpack(row.getBytes(6)));
  }
}
