package io.baton.ledger;

import static java.util.Objects.requireNonNull;

import io.baton.ledger.Arrivals.Arrival;
import io.baton.ledger.dialect.Rows;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import io.baton.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Gives messages their positions, in one transaction that holds the topic's lock. A message whose
 * number has not come up yet is stored as early, with that number in place of a position. Its batch
 * then has a row in baton_gap, which says what is missing and when the wait ends.
 */
final class Placement {
  /** The most early messages that one transaction reads. A longer run goes on in the next. */
  private static final int MAX_EARLY = 20_000;

  private static final String EARLY = "t.state = $early AND t.batch = k AND ";

  private record Early(
      String batch, long number, String msgId, long group, int bytes, long storedAt) {}

  private record Gap(String batch, long missing, long dueAt, boolean parked) {}

  /** The first and the latest position that a replayed message has had. */
  record Past(long origin, long latest) {}

  private record Row(Arrival arrival, long position, MessageState state) {}

  /** One batch's end, and its messages that have yet to get a position. */
  private static final class End {
    boolean known;
    long tail;
    long next;
    final TreeMap<Long, Arrival> arrived = new TreeMap<>();
    final Map<Long, Early> held = new HashMap<>();
  }

  private final Sql sql;
  private final Numbering numbering;
  private final long groupNo;
  private final Map<String, End> ends = new HashMap<>();
  private final List<Row> rows = new ArrayList<>();
  private final List<Object[]> promotions = new ArrayList<>();
  private final List<StoredMessage> stored = new ArrayList<>();
  private final Map<String, Past> pasts = new HashMap<>();
  private final Map<String, String> refused = new HashMap<>();

  Placement(Sql sql, Numbering numbering, long groupNo) {
    this.groupNo = groupNo;
    this.sql = sql;
    this.numbering = numbering;
  }

  void replay(List<Arrival> group, Map<String, Past> byMsgId) {
    pasts.putAll(byMsgId);
    place(group);
  }

  private boolean isReplay() {
    return !pasts.isEmpty();
  }

  Arrivals.Result place(List<Arrival> group) {
    readEnds(
        group.stream()
            .filter(arrival -> arrival.ids().batchNo() != null)
            .map(arrival -> arrival.ids().batch())
            .toList());
    List<Arrival> numbered = group.stream().filter(Arrival::isNumbered).toList();
    Set<String> batches =
        numbered.stream().map(arrival -> arrival.ids().batch()).collect(Collectors.toSet());
    Map<String, Gap> gaps = gaps(batches);
    Rows numbers =
        new Rows()
            .text("k", numbered, arrival -> arrival.ids().batch())
            .number("k_pos", numbered, arrival -> requireNonNull(arrival.number()));
    if (!gaps.isEmpty()) {
      early(EARLY + "t.pos = k_pos", numbers).forEach(this::hold);
    }
    group.forEach(this::take);
    readOn(
        gaps.keySet().stream()
            .filter(batch -> end(batch).arrived.containsKey(end(batch).next))
            .toList());
    batches.forEach(this::advance);
    write(batches, gaps);
    return new Arrivals.Result(groupNo, stored, refused);
  }

  /**
   * Ends the wait of these batches, or moves on those that were cut short. Returns the gaps that it
   * skipped or parked at.
   *
   * @param skip whether to pass over the missing numbers, and not to park at them
   */
  List<String> resolve(Collection<String> batches, boolean skip) {
    Map<String, Gap> gaps = gaps(batches);
    readEnds(gaps.keySet());
    List<String> ended = new ArrayList<>();
    for (Early first : firstEarly(gaps.keySet())) {
      End end = end(first.batch());
      if (first.number() <= end.next) {
        continue;
      }
      ended.add(
          "batchNo="
              + Text.quote(Ids.batchNoOf(first.batch()))
              + " missing="
              + end.next
              + ".."
              + (first.number() - 1));
      if (skip) {
        end.next = first.number();
      } else {
        gaps.put(first.batch(), new Gap(first.batch(), end.next, Long.MAX_VALUE, true));
      }
    }
    readOn(gaps.keySet());
    gaps.keySet().forEach(this::advance);
    write(gaps.keySet(), gaps);
    return ended;
  }

  private End end(String batch) {
    return requireNonNull(ends.get(batch));
  }

  private void readEnds(Collection<String> batches) {
    batches.forEach(
        batch -> ends.computeIfAbsent(batch, key -> new End()).next = numbering.first());
    sql.readTails(
        "t.batch, t.tail, t.next_number",
        ends.keySet(),
        (row, i) -> {
          End end = end(row.getString(1));
          end.known = true;
          end.tail = row.getLong(2);
          end.next = row.getObject(3) == null ? end.next : row.getLong(3);
          return end;
        });
  }

  private Map<String, Gap> gaps(Collection<String> batches) {
    return sql.lookUpMap(
        "t.batch, t.missing, t.due_at, t.parked",
        "baton_gap",
        "t.batch = k",
        Rows.keys(batches),
        (row, i) -> new Gap(row.getString(1), row.getLong(2), row.getLong(3), row.getInt(4) == 1));
  }

  private List<Early> early(String condition, Rows keys) {
    return sql.lookUp(
        "t.batch, t.pos, t.msg_id, t.bytes, t.stored_at, t.group_no",
        "baton_waiting",
        condition,
        keys,
        (row, i) ->
            new Early(
                row.getString(1),
                row.getLong(2),
                row.getString(3),
                row.getLong(6),
                row.getInt(4),
                row.getLong(5)));
  }

  private List<Early> firstEarly(Collection<String> batches) {
    return early(sql.firstOfBatch(MessageState.EARLY), Rows.keys(batches));
  }

  private void hold(Early early) {
    end(early.batch()).held.put(early.number(), early);
  }

  /** Reads the early messages that may follow each batch's next number. */
  private void readOn(Collection<String> batches) {
    int count = Math.max(64, MAX_EARLY / Math.max(1, batches.size()));
    Rows keys =
        Rows.keys(batches)
            .number("k_from", batches, batch -> end(batch).next)
            .number("k_to", batches, batch -> end(batch).next + count);
    early(EARLY + "t.pos >= k_from AND t.pos < k_to", keys).forEach(this::hold);
  }

  private void take(Arrival arrival) {
    if (!arrival.isNumbered()) {
      Past past = pasts.get(arrival.ids().msgId());
      long alone = past == null ? 1 : past.latest() + 1; // Or a repeated finish would take it.
      append(arrival, arrival.ids().batchNo() == null ? alone : ++end(arrival.ids().batch()).tail);
      return;
    }
    End end = end(arrival.ids().batch());
    long number = requireNonNull(arrival.number());
    if (number < end.next) {
      refused.put(
          arrival.ids().msgId(),
          "The sequence number "
              + number
              + " is already passed or repeated: the batch goes on at "
              + end.next
              + (number < numbering.first() ? ", and sequence.first is " + numbering.first() : ""));
    } else if (end.held.containsKey(number) || end.arrived.putIfAbsent(number, arrival) != null) {
      refused.put(
          arrival.ids().msgId(),
          "The sequence number " + number + " is repeated: the batch has it under another msgID");
    }
  }

  private void append(Arrival arrival, long position) {
    rows.add(new Row(arrival, position, MessageState.WAITING));
    stored.add(
        new StoredMessage(
            arrival.ids().batch(),
            position,
            arrival.ids().msgId(),
            groupNo,
            arrival.payload().bytes(),
            arrival.payload()));
  }

  private void advance(String batch) {
    End end = end(batch);
    for (; end.arrived.containsKey(end.next) || end.held.containsKey(end.next); end.next++) {
      Early early = end.held.get(end.next);
      if (early == null) {
        append(requireNonNull(end.arrived.remove(end.next)), ++end.tail);
      } else {
        promotions.add(new Object[] {++end.tail, batch, early.number(), early.msgId()});
        stored.add(
            new StoredMessage(batch, end.tail, early.msgId(), early.group(), early.bytes(), null));
      }
    }
    end.arrived.forEach(
        (number, arrival) -> rows.add(new Row(arrival, number, MessageState.EARLY)));
  }

  private void write(Set<String> numbered, Map<String, Gap> gaps) {
    sql.replaceTails(tails(true, !numbered.isEmpty()));
    sql.insert("baton_batch", tails(false, !numbered.isEmpty()));
    Map<String, Entries.Entry> replaced =
        new Entries(sql)
            .byId(
                rows.stream()
                    .map(Row::arrival)
                    .filter(Arrival::again)
                    .map(arrival -> arrival.ids().msgId())
                    .toList());
    // A receipt may have made a redrive's id handled meanwhile. Its row then refuses the group.
    replaced
        .values()
        .removeIf(old -> isReplay() ? !old.state().isFinished() : old.state() != MessageState.DEAD);
    sql.updateEach(
        "DELETE FROM baton_message WHERE topic_id = $topic AND msg_id", replaced.keySet());
    Rows placed = placed();
    sql.insert(
        "baton_message", placed.number("digest", rows, row -> digest(row.arrival(), replaced)));
    sql.insert(
        "baton_waiting",
        withOrigins(placed)
            .number("bytes", rows, row -> row.arrival().payload().bytes())
            .bytes("properties", rows, row -> row.arrival().payload().properties())
            .bytes("body", rows, row -> row.arrival().payload().body()));
    String promote =
        " SET state = $waiting, pos = ? WHERE topic_id = $topic AND state = $early AND batch = ? AND pos = ? AND msg_id = ?";
    sql.batch("UPDATE baton_waiting" + promote, promotions);
    sql.batch("UPDATE baton_message" + promote, promotions);
    writeGaps(
        numbered.stream()
            .filter(batch -> gaps.containsKey(batch) || !end(batch).arrived.isEmpty())
            .toList(),
        gaps);
  }

  /** An id keeps its first digest, so that a resend of a corrected message is no conflict. */
  private static int digest(Arrival arrival, Map<String, Entries.Entry> replaced) {
    Entries.Entry before = replaced.get(arrival.ids().msgId());
    return before == null ? Payload.digest(arrival.payload().body()) : before.digest();
  }

  private Rows withOrigins(Rows placed) {
    return isReplay()
        ? placed.number(
            "origin", rows, row -> requireNonNull(pasts.get(row.arrival().ids().msgId())).origin())
        : placed;
  }

  private Rows tails(boolean known, boolean numbered) {
    List<String> batches =
        ends.keySet().stream().filter(batch -> end(batch).known == known).toList();
    Rows tails =
        new Rows()
            .text("batch", batches, batch -> batch)
            .number("tail", batches, batch -> end(batch).tail);
    return numbered ? tails.number("next_number", batches, batch -> end(batch).next) : tails;
  }

  private Rows placed() {
    return sql.stamped(
        "stored_at",
        new Rows()
            .text("msg_id", rows, row -> row.arrival().ids().msgId())
            .text("batch", rows, row -> row.arrival().ids().batch())
            .number("pos", rows, Row::position)
            .number("state", rows, row -> row.state().code())
            .number("group_no", rows, row -> groupNo));
  }

  /** A new gap's timeout counts from when the first message behind it was stored. */
  private void writeGaps(List<String> batches, Map<String, Gap> before) {
    List<Gap> open = new ArrayList<>();
    Set<String> closed = new HashSet<>(batches);
    for (Early first : firstEarly(batches)) {
      long next = end(first.batch()).next;
      Gap was = before.get(first.batch());
      long dueAt =
          first.number() == next ? 0 : first.storedAt() + numbering.gapTimeout().toMillis();
      open.add(
          was != null && was.missing() == next && dueAt != 0
              ? was
              : new Gap(first.batch(), next, dueAt, false));
      closed.remove(first.batch());
    }
    sql.updateEach("DELETE FROM baton_gap WHERE topic_id = $topic AND batch", closed);
    sql.replace(
        "baton_gap",
        new Rows()
            .text("batch", open, Gap::batch)
            .number("missing", open, Gap::missing)
            .number("due_at", open, Gap::dueAt)
            .number("parked", open, gap -> gap.parked() ? 1 : 0));
  }
}
