package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.message.Marks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/**
 * Puts archived messages at the ends of their batches, in steps. It reads the archive by batch and
 * <em>origin</em>, a message's first position, which neither a clock nor an earlier replay can
 * disorder.
 *
 * <p>Each step is a group like the storer's, so that everything which watches the groups sees it.
 * It is also counted among the <em>replay groups</em>, by which the storer tells it from its own.
 */
public final class Replay {
  private static final int STEP = 1000;
  private static final int STEP_BYTES = 4 << 20;

  private static final String KEYS =
      "SELECT batch, origin, group_no, msg_id, finished_at, state FROM baton_archive WHERE topic_id = $topic AND origin > 0 AND ";
  private static final String IN_ORDER =
      " ORDER BY topic_id, batch, origin, group_no LIMIT " + STEP;

  /** Selects an entry's latest row, which has its body as it was last corrected. */
  private static final String LATEST = "t.batch = k AND t.pos = k_pos AND t.group_no = k_group";

  private record Key(
      String batch, long origin, long group, String msgId, long finishedAt, boolean dead) {}

  /** What a step has done with its first keys. */
  private record Step(int keys, int replayed, int passedOver) {}

  private final Sql sql;
  private final long since;
  private final long until;
  private final boolean oneBatch;
  private final long maxBytes;

  /** An id with a later group has been replayed, by this replay or beside it. */
  private final long lastGroup;

  private final List<Key> ahead = new ArrayList<>();
  private Key cursor;
  private long replayed;
  private long passedOver;

  Replay(Sql sql, Instant since, @Nullable Instant until, @Nullable String batch) {
    this.sql = sql;
    Timeline.Moment now = new Timeline(sql).now();
    this.since = since.toEpochMilli();
    this.until = until == null ? now.time() : Math.min(now.time(), until.toEpochMilli());
    lastGroup = now.group();
    oneBatch = batch != null;
    maxBytes = Math.min(STEP_BYTES, sql.maxBodyBytes() / 2);
    cursor = new Key(batch == null ? "" : batch, 0, 0, "", 0, true);
  }

  public long replayed() {
    return replayed;
  }

  /** How many of the span's messages wait, are dead, or are in it a second time. */
  public long passedOver() {
    return passedOver;
  }

  /** Returns false once all is done. */
  public boolean step() {
    if (ahead.isEmpty()) {
      return readOn();
    }
    Step step = sql.transaction(this::storeSome);
    ahead.subList(0, step.keys()).clear();
    replayed += step.replayed();
    passedOver += step.passedOver();
    return true;
  }

  /** Not every database can go on in an index from a place that several columns name. */
  private boolean readOn() {
    RowMapper<Key> key =
        (row, i) ->
            new Key(
                row.getString(1),
                row.getLong(2),
                row.getLong(3),
                row.getString(4),
                row.getLong(5),
                row.getInt(6) == MessageState.DEAD.code());
    List<Key> keys =
        new ArrayList<>(
            sql.query(
                KEYS + "batch = ? AND origin >= ? AND (origin > ? OR group_no > ?)" + IN_ORDER,
                key,
                cursor.batch(),
                cursor.origin(),
                cursor.origin(),
                cursor.group()));
    if (keys.size() < STEP && !oneBatch) {
      keys.addAll(sql.query(KEYS + "batch > ?" + IN_ORDER, key, cursor.batch()));
    }
    if (keys.isEmpty()) {
      return false;
    }
    cursor = keys.get(keys.size() - 1);
    keys.stream()
        .filter(one -> one.finishedAt() >= since && one.finishedAt() <= until)
        .forEach(ahead::add);
    return true;
  }

  private Step storeSome() {
    Arrivals.lock(sql);
    Map<String, Entries.Entry> entries =
        new Entries(sql).byId(ahead.stream().map(Key::msgId).distinct().toList());
    entries.values().removeIf(entry -> !mayGoAgain(entry));
    Map<String, Integer> sizes =
        latest(List.copyOf(entries.values()), "t.bytes", (row, i) -> row.getInt(2));
    List<Entries.Entry> taken = new ArrayList<>();
    Map<String, Placement.Past> pasts = new HashMap<>();
    int keys = 0;
    for (long bytes = 0; keys < ahead.size(); keys++) {
      Key key = ahead.get(keys);
      Integer size = sizes.get(key.msgId());
      if (size != null && !key.dead() && !pasts.containsKey(key.msgId())) {
        bytes += size;
        if (bytes > maxBytes && !taken.isEmpty()) {
          break;
        }
        Entries.Entry entry = requireNonNull(entries.get(key.msgId()));
        taken.add(entry);
        pasts.put(key.msgId(), new Placement.Past(key.origin(), entry.position()));
      }
    }
    int stored = store(taken, pasts);
    return new Step(keys, stored, keys - stored);
  }

  /** A dead message comes back by a redrive, since the dead queue may have it corrected. */
  private boolean mayGoAgain(Entries.Entry entry) {
    return entry.state().isFinished()
        && entry.state() != MessageState.DEAD
        && entry.group() <= lastGroup;
  }

  /** Returns how many were still in the archive. */
  private int store(List<Entries.Entry> entries, Map<String, Placement.Past> pasts) {
    Map<String, Payload> payloads =
        latest(
            entries,
            "t.properties, t.body",
            (row, i) -> new Payload(row.getBytes(2), row.getBytes(3)));
    List<Arrival> group = new ArrayList<>();
    for (Entries.Entry entry : entries) {
      Payload payload = payloads.get(entry.msgId());
      if (payload != null) {
        Payload marked = Payload.of(Marks.replayed(payload.envelope()));
        group.add(new Arrival(entry.stored().ids(), marked, true, null));
      }
    }
    if (!group.isEmpty()) {
      sql.update(
          "UPDATE baton_topic SET group_no = group_no + 1, received = received + ? WHERE topic_id = $topic",
          group.size());
      OperatorCommands.nudge(sql);
      sql.update(
          "UPDATE baton_repair SET replay_groups = replay_groups + 1 WHERE topic_id = $topic");
      new Placement(sql, Numbering.OFF, new Timeline(sql).now().group()).replay(group, pasts);
    }
    return group.size();
  }

  /** Some columns of these entries' latest rows, by msgID. */
  private <T> Map<String, T> latest(
      List<Entries.Entry> entries, String columns, RowMapper<T> value) {
    Rows keys =
        new Rows()
            .text("k", entries, Entries.Entry::batch)
            .number("k_pos", entries, Entries.Entry::position)
            .number("k_group", entries, Entries.Entry::group);
    return sql.lookUpMap("t.msg_id, " + columns, "baton_archive", LATEST, keys, value);
  }
}
