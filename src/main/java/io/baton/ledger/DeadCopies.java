package io.baton.ledger;

import io.baton.ledger.dialect.Rows;
import io.baton.message.Envelope;
import io.baton.message.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The ledger's copies of dead messages, in the order of their dead ids. A copy is <em>kept</em> if
 * the queue may have lost its message or never took it, and then stays until it is redriven. Any
 * other copy is hidden once its message is gone from the queue, since a user has then taken it.
 */
public final class DeadCopies {
  /** The column "state": the queue is believed to have the message. */
  private static final int QUEUED = 0;

  /** A pass through the queue has not found it. */
  private static final int GONE = 1;

  /** The queue has yet to take it. */
  private static final int UNSENT = 2;

  /** It is back in the intake or deleted, and the next pass takes it out of the queue. */
  private static final int REDRIVEN = 3;

  /** Of a body that is too large for the ledger, a copy has this much, for a preview. */
  private static final int START_BYTES = 256;

  private static final int PART_BYTES = 4 << 20;
  private static final int PART_MESSAGES = 1000;

  private static final String TOPIC = " WHERE topic_id = $topic";
  private static final String FROM = " FROM baton_dead" + TOPIC;
  private static final String ONE = TOPIC + " AND dead_id = ?";
  private static final String SHOWN = " AND (state = " + QUEUED + " OR kept = 1)";

  /**
   * A dead message.
   *
   * @param bytes the size of its whole body, of which the copy may have only the start
   */
  public record Copy(Envelope message, int bytes) {
    public boolean isWhole() {
      return message.body().length == bytes;
    }
  }

  private final Sql sql;

  DeadCopies(Sql sql) {
    this.sql = sql;
  }

  /** Copies messages that are in the queue, or about to join it. */
  public void add(List<Envelope> messages) {
    long limit = Math.min(Limits.BODY_BYTES, sql.maxBodyBytes());
    Predicate<Envelope> fits = message -> message.body().length <= limit;
    sql.insert(
        "baton_dead",
        new Rows()
            .text("dead_id", messages, Envelope::deadId)
            .number("bytes", messages, message -> message.body().length)
            .number("whole", messages, message -> fits.test(message) ? 1 : 0)
            .bytes("properties", messages, Envelope::packProperties)
            .bytes(
                "body",
                messages,
                message ->
                    fits.test(message)
                        ? message.body()
                        : Arrays.copyOf(message.body(), START_BYTES)));
  }

  /** Keeps the copies of all that the queue is believed to have, since it may be dropping some. */
  public void keepAll() {
    sql.update(
        "UPDATE baton_dead SET kept = 1" + TOPIC + " AND state = ? AND kept = 0 AND whole = 1",
        QUEUED);
  }

  /** Keeps one copy, unless it is redriven. Returns false if the ledger cannot stand in for it. */
  public boolean keep(String deadId) {
    return sql.update(
            "UPDATE baton_dead SET kept = CASE WHEN state = ? THEN 0 ELSE 1 END"
                + ONE
                + " AND whole = 1",
            REDRIVEN,
            deadId)
        > 0;
  }

  /**
   * Keeps a message that the queue has not taken. Returns false if there is no whole copy of it.
   */
  public boolean keepUnsent(String deadId) {
    return sql.update(
            "UPDATE baton_dead SET state = ?, kept = 1" + ONE + " AND whole = 1", UNSENT, deadId)
        > 0;
  }

  public Optional<Copy> firstUnsent() {
    return ids("SELECT dead_id" + FROM + " AND state = ? ORDER BY dead_id LIMIT 1", UNSENT).stream()
        .findAny()
        .flatMap(this::read);
  }

  /** Says that the queue has taken an unsent message after all. */
  public void sent(String deadId) {
    sql.update("UPDATE baton_dead SET state = ?, kept = 0" + ONE, QUEUED, deadId);
  }

  public void redriven(List<String> deadIds) {
    sql.updateEach(
        "UPDATE baton_dead SET state = " + REDRIVEN + ", kept = 0" + TOPIC + " AND dead_id",
        deadIds);
  }

  /** Replaces a copy's body. Its msgID is read afresh. */
  public void correct(String deadId, byte[] body) {
    sql.update(
        "UPDATE baton_dead SET body = ?, bytes = ?, whole = 1, msg_id = NULL" + ONE,
        Sql.streamed(body),
        body.length,
        deadId);
  }

  /** Notes the msgIDs of some copies that lack it. Returns whether there were any. */
  public boolean noteIds(Function<Envelope, String> msgIdOrEmpty) {
    List<List<String>> parts = inParts(" AND msg_id IS NULL LIMIT " + PART_MESSAGES);
    for (List<String> part : parts) {
      List<Object[]> ids =
          read(part).stream()
              .map(
                  copy ->
                      new Object[] {msgIdOrEmpty.apply(copy.message()), copy.message().deadId()})
              .toList();
      sql.transaction(() -> sql.batch("UPDATE baton_dead SET msg_id = ?" + ONE, ids));
    }
    return !parts.isEmpty();
  }

  /** The dead ids of the newest dead messages with this noted msgID, the newest first. */
  public List<String> withMsgId(String msgId, int limit) {
    return ids("SELECT dead_id" + FROM + " AND msg_id = ?" + SHOWN + " LIMIT 1000", msgId).stream()
        .sorted(Comparator.reverseOrder())
        .limit(limit)
        .toList();
  }

  /** A message that is dead, and when the ledger got its copy. */
  public record Look(Copy copy, Instant since) {}

  /** Empty unless it is dead. The copy's body is empty unless it is asked for. */
  public Optional<Look> look(String deadId, boolean withBody) {
    return sql.first(
        "SELECT properties, bytes, died_at"
            + (withBody ? ", body" : "")
            + " FROM baton_dead"
            + ONE
            + SHOWN,
        (row, i) ->
            new Look(
                new Copy(
                    Envelope.unpack(row.getBytes(1), withBody ? row.getBytes(4) : new byte[0]),
                    row.getInt(2)),
                Instant.ofEpochMilli(row.getLong(3))),
        deadId);
  }

  public void remove(String deadId) {
    sql.update("DELETE FROM baton_dead" + ONE, deadId);
  }

  /** Hides nothing yet, so a pass that breaks off leaves every copy as it was. */
  public void beginPass() {
    sql.update("UPDATE baton_dead SET seen = 0" + TOPIC + " AND state = ?", QUEUED);
  }

  /** Records that a pass has found these in the queue. Returns those that are not redriven. */
  public List<Envelope> found(List<Envelope> messages) {
    Map<String, Integer> states =
        sql.lookUpMap(
            "t.dead_id, t.state",
            "baton_dead",
            "t.dead_id = k",
            Rows.keys(messages.stream().map(Envelope::deadId).toList()),
            (row, i) -> row.getInt(2));
    List<Envelope> dead =
        messages.stream()
            .filter(one -> states.getOrDefault(one.deadId(), QUEUED) != REDRIVEN)
            .toList();
    sql.updateEach(
        "UPDATE baton_dead SET seen = 1, state = " + QUEUED + TOPIC + " AND dead_id",
        dead.stream().map(Envelope::deadId).toList());
    add(dead.stream().filter(one -> !states.containsKey(one.deadId())).toList());
    return dead;
  }

  /** Takes what a whole pass has not found as gone from the queue. */
  public void endPass() {
    sql.update(
        "UPDATE baton_dead SET state = ?" + TOPIC + " AND state = ? AND seen = 0", GONE, QUEUED);
    sql.update("DELETE" + FROM + " AND state = ?", REDRIVEN);
  }

  /** How many messages the queue is believed to have, apart from redriven ones. */
  public long countInQueue() {
    return sql.number("SELECT count(*)" + FROM + " AND state = ?", QUEUED);
  }

  /** How many are dead, whether the queue or only the ledger has them. */
  public long count() {
    return sql.number("SELECT count(*)" + FROM + SHOWN);
  }

  /** The ids of some of those, oldest first. */
  public List<String> page(int skip, int limit) {
    return ids("SELECT dead_id" + FROM + SHOWN + " ORDER BY dead_id LIMIT ? OFFSET ?", limit, skip);
  }

  /** The ids of all of those, oldest first, in parts that are small enough to be read at once. */
  public List<List<String>> inParts() {
    return inParts(SHOWN + " ORDER BY dead_id");
  }

  private List<List<String>> inParts(String selection) {
    List<List<String>> parts = new ArrayList<>();
    long bytes = PART_BYTES;
    for (Map.Entry<String, Long> copy :
        sql.query(
            "SELECT dead_id, bytes + OCTET_LENGTH(properties)" + FROM + selection,
            (row, i) -> Map.entry(row.getString(1), row.getLong(2)))) {
      long size = Math.max(copy.getValue(), PART_BYTES / PART_MESSAGES);
      if (bytes + size > PART_BYTES) {
        parts.add(new ArrayList<>());
        bytes = 0;
      }
      parts.get(parts.size() - 1).add(copy.getKey());
      bytes += size;
    }
    return parts;
  }

  /** In the order asked for, without those that are gone. */
  public List<Copy> read(List<String> deadIds) {
    Map<String, Copy> found =
        sql.lookUpMap(
            "t.dead_id, t.properties, t.body, t.bytes",
            "baton_dead",
            "t.dead_id = k",
            Rows.keys(deadIds),
            (row, i) -> new Copy(Envelope.unpack(row.getBytes(2), row.getBytes(3)), row.getInt(4)));
    return deadIds.stream().map(found::get).filter(Objects::nonNull).toList();
  }

  public Optional<Copy> read(String deadId) {
    return read(List.of(deadId)).stream().findAny();
  }

  /** The highest id below this text, or the empty text. */
  public String lastBefore(String bound) {
    return ids("SELECT dead_id" + FROM + " AND dead_id < ? ORDER BY dead_id DESC LIMIT 1", bound)
        .stream()
        .findAny()
        .orElse("");
  }

  /** Whether the ledger may have a dead message that the queue does not. */
  public boolean hasKept() {
    return !ids("SELECT dead_id" + FROM + " AND kept = 1 LIMIT 1").isEmpty();
  }

  /** Deletes some hidden copies of this age. If the queue is empty, all but the kept are hidden. */
  public void purge(Duration age, boolean queueIsEmpty) {
    String old =
        FROM
            + " AND state "
            + (queueIsEmpty ? "<> " + REDRIVEN : "= " + GONE)
            + " AND kept = 0 AND died_at < ?";
    List<String> due =
        ids("SELECT dead_id" + old + " LIMIT 5000", sql.number("SELECT $now") - age.toMillis());
    sql.updateEach("DELETE" + FROM + " AND kept = 0 AND dead_id", due);
  }

  private List<String> ids(String query, Object... arguments) {
    return sql.query(query, (row, i) -> row.getString(1), arguments);
  }
}
