package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.ResultSet;
import java.sql.SQLException;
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
  /** No id holds it. */
  private static final String SEPARATOR = "\0";

  /** A row of the log. */
  record Finish(
      long group, long nonce, long at, String nodeId, String nodeIp, List<String> msgIds) {}

  private static final String SELECT =
      "SELECT group_no, nonce, finished_at, node_id, node_ip, msg_ids FROM baton_finish WHERE topic_id = $topic AND ";

  private final Sql sql;

  Finishes(Sql sql) {
    this.sql = sql;
  }

  static Rows rows(List<Stored> messages, String nodeId, String nodeIp) {
    var groups =
        messages.stream()
            .collect(
                Collectors.groupingBy(
                    Stored::group, Collectors.mapping(Stored::msgId, Collectors.toList())))
            .entrySet();
    return new Rows()
        .number("group_no", groups, Map.Entry::getKey)
        .number("nonce", groups, group -> ThreadLocalRandom.current().nextLong())
        .number("messages", groups, group -> group.getValue().size())
        .text("node_id", groups, group -> nodeId)
        .text("node_ip", groups, group -> nodeIp)
        .bytes(
            "msg_ids", groups, group -> String.join(SEPARATOR, group.getValue()).getBytes(UTF_8));
  }

  void write(List<Stored> messages, String nodeId, String nodeIp) {
    sql.insert("baton_finish", rows(messages, nodeId, nodeIp));
  }

  Optional<Finish> of(long group, String msgId) {
    return sql.query(SELECT + "group_no = ?", Finishes::finish, group).stream()
        .filter(finish -> finish.msgIds().contains(msgId))
        .min(Comparator.comparingLong(Finish::at));
  }

  /** The last rows, as many as name at least this many messages. */
  List<Finish> latest(int messages) {
    long since = Long.MAX_VALUE;
    long left = messages;
    for (long[] row :
        sql.query(
            "SELECT finished_at, messages FROM baton_finish WHERE topic_id = $topic AND finished_at > 0"
                + " ORDER BY topic_id DESC, finished_at DESC LIMIT ?",
            (row, i) -> new long[] {row.getLong(1), row.getLong(2)},
            messages)) {
      since = left > 0 ? row[0] : since;
      left -= row[1];
    }
    return sql.query(SELECT + "finished_at > 0 AND finished_at >= ?", Finishes::finish, since);
  }

  private static Finish finish(ResultSet row, int index) throws SQLException {
    return new Finish(
        row.getLong(1),
        row.getLong(2),
        row.getLong(3),
        row.getString(4),
        row.getString(5),
        List.of(new String(row.getBytes(6), UTF_8).split(SEPARATOR, -1)));
  }
}
