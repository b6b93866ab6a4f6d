package io.baton.lane;

import io.baton.ledger.Backlog;
import io.baton.ledger.model.BatchHead;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The ledger of {@link LanesModel}. */
final class ModelLedger {
  /** No back-off runs out by the real clock. The model says when one has. */
  static final Duration BACK_OFF = Duration.ofDays(1);

  /** One batch. The history, the back-off and the member to avoid are those of its head. */
  static final class Batch {
    final List<String> stored = new ArrayList<>();
    final List<String> finished = new ArrayList<>();
    final List<StoredMessage> waiting = new ArrayList<>();
    long tail;
    FailureHistory history = FailureHistory.NONE;
    boolean backsOff;
    long avoid;

    void finish(StoredMessage message) {
      finished.add(message.msgId());
      waiting.remove(0);
      history = FailureHistory.NONE;
      backsOff = false;
      avoid = 0;
    }

    void fail(boolean backOff, long toAvoid) {
      history = new FailureHistory(history.attempts() + 1, 0, false, history.bury());
      backsOff = backOff;
      avoid = toAvoid;
    }
  }

  final Map<String, Batch> batches = new TreeMap<>();
  long group;

  Batch batch(String name) {
    return batches.computeIfAbsent(name, key -> new Batch());
  }

  StoredMessage store(String name, int bytes) {
    Batch batch = batch(name);
    String msgId = name + "#" + batch.stored.size();
    Payload payload = new Payload(new byte[0], new byte[bytes]);
    var message = new StoredMessage(name, ++batch.tail, msgId, group, bytes, payload);
    batch.stored.add(msgId);
    batch.waiting.add(message);
    return message;
  }

  List<BatchHead> heads(Collection<String> names) {
    List<BatchHead> heads = new ArrayList<>();
    for (String name : names) {
      Batch batch = batch(name);
      if (!batch.waiting.isEmpty()) {
        StoredMessage head = batch.waiting.get(0);
        long due = batch.backsOff ? BACK_OFF.toMillis() : 0;
        heads.add(
            new BatchHead(
                name,
                head.position(),
                head.msgId(),
                head.group(),
                due,
                batch.avoid,
                batch.history,
                null));
      }
    }
    return heads;
  }

  List<StoredMessage> read(Backlog.Cursor cursor, int count) {
    return batch(cursor.batch()).waiting.stream()
        .filter(message -> message.position() >= cursor.position())
        .filter(message -> message.position() < cursor.position() + count)
        .toList();
  }
}
