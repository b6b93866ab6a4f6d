package io.baton.lane;

import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.StoredMessage;
import java.util.List;

/** A lane's head on its way through the handler. */
public record Turn(Lane lane, StoredMessage message, FailureHistory history) {
  public long epoch() {
    return lane.epoch;
  }

  /** The messages that have failed before. */
  public static List<StoredMessage> failedBefore(List<Turn> turns) {
    return turns.stream().filter(turn -> turn.history().attempts() > 0).map(Turn::message).toList();
  }
}
