package io.baton.lane;

import io.baton.ledger.Stored;
import io.baton.ledger.Trouble;
import java.util.List;

/** A lane's head on its way through the handler. */
record Turn(Lane lane, Stored message, Trouble trouble) {
  /** The messages that have failed before. */
  static List<Stored> troubled(List<Turn> turns) {
    return turns.stream().filter(turn -> turn.trouble().attempts() > 0).map(Turn::message).toList();
  }
}
