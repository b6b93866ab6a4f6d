package io.baton.lane;

import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.StoredMessage;
import java.time.Duration;
import java.util.List;

/** A lane's head on its way through the handler. */
public record Turn(Lane lane, StoredMessage message, FailureHistory history) {
  public long epoch() {
    return lane.epoch;
  }

  /** Whether the message has failed before, with or without using an attempt. */
  public boolean hasFailed() {
    return lane.hasFailed();
  }

  /** For how long it has been failing. */
  public Duration failingFor() {
    Long since = lane.failingSince;
    return since == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
  }

  /** The messages that have used an attempt. */
  public static List<StoredMessage> failedBefore(List<Turn> turns) {
    return turns.stream().filter(turn -> turn.history().attempts() > 0).map(Turn::message).toList();
  }
}
