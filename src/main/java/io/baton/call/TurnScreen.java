package io.baton.call;

import io.baton.config.Topic;
import io.baton.lane.Lanes;
import io.baton.lane.Tenure;
import io.baton.lane.Turn;
import io.baton.ledger.Backlog;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.NotBefore;
import io.baton.message.Unreadable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Decides which turns go on to the handler, and sends each of the others where it belongs. */
record TurnScreen(
    Tenure tenure,
    Handler handler,
    Backlog backlog,
    LedgerRetry retry,
    Lanes lanes,
    FinishRecorder finishes,
    FailureRecorder failures) {
  /** A message that was running at this many crashes runs with no other call in the node. */
  static final int ALONE = FailureHistory.WATCHED + 1;

  /** A message that crashed a node even when it ran alone is not tried again. */
  private static final int POISON = ALONE + 1;

  /** This limit keeps a message that always hangs from taking one thread after another. */
  private static final int MAX_HUNG_PER_BATCH = 2;

  /** What can be told without the payloads. Null if the turn has gone elsewhere. */
  @Nullable Turn byHistory(Turn turn) {
    String batch = turn.message().batch();
    if (turn.history().bury()) {
      return turn;
    } else if (turn.history().crashes() >= POISON) {
      failures.poisoned(turn, ALONE);
    } else if (handler.pool().hungOn(batch) >= MAX_HUNG_PER_BATCH) {
      failures.failed(
          handler.newCall(turn, tenure),
          new TimeoutException("Earlier calls for this batch still hang past their timeout"));
    } else if (!turn.hasFailed() && tenure.lend(batch)) {
      lanes.giveUp(turn);
    } else {
      return turn;
    }
    return null;
  }

  /** The memory that these turns take beside the caches. A list may be copied into a request. */
  int bytesToReserve(List<Turn> turns) {
    int copies = handler.topic().takesLists() ? 1 : 0;
    int bytes = 0;
    for (Turn turn : turns) {
      for (StoredMessage message : turn.messages()) {
        bytes += message.bytes() * (message.payload() == null ? copies + 1 : copies);
      }
    }
    return bytes;
  }

  /** Reads the payloads that were left in the ledger. */
  Payloads payloads(List<Turn> turns) throws InterruptedException {
    List<StoredMessage> missing = Turn.messagesOf(turns);
    missing.removeIf(message -> message.payload() != null);
    return new Payloads(missing.isEmpty() ? Map.of() : retry.call(() -> backlog.payloads(missing)));
  }

  /** The turn as far as its messages are due. Null if it has gone elsewhere. */
  @Nullable Turn byContent(Turn turn, Payloads read) throws InterruptedException {
    int due = 0;
    Duration wait = Duration.ZERO;
    for (StoredMessage message : turn.messages()) {
      Payload payload = read.of(message);
      if (payload == null) { // The ledger has it as finished.
        lanes.giveUp(turn);
        return null;
      }
      if (turn.history().bury()) {
        finishes.bury(turn, payload.envelope(), () -> failures.postpone(turn));
        return null;
      }
      wait = untilDue(payload);
      if (wait.compareTo(Duration.ZERO) > 0) {
        break;
      }
      due++;
    }
    if (due == 0) {
      failures.notDue(turn, wait);
      return null;
    }
    return due == turn.size() ? turn : turn.part(0, due);
  }

  /** The message's own header decides, so that no retry of an operator's can release it early. */
  private Duration untilDue(Payload message) {
    Topic topic = handler.topic();
    try {
      Instant due =
          topic.settings().notBefore() == null
              ? null
              : NotBefore.of(message.envelope(), topic.setting("not-before"));
      return due == null ? Duration.ZERO : Duration.between(Instant.now(), due);
    } catch (Unreadable storedWithoutTheSetting) {
      return Duration.ZERO;
    }
  }
}
