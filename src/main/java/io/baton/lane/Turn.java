package io.baton.lane;

import io.baton.ledger.model.FailureHistory;
import io.baton.ledger.model.StoredMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A lane's first messages on their way through the handler.
 *
 * @param messages consecutive ones, and at least one
 * @param history that of the first. Only a lane's head has one.
 */
public record Turn(Lane lane, List<StoredMessage> messages, FailureHistory history) {
  /** The first of its messages. */
  public StoredMessage message() {
    return messages.get(0);
  }

  public int size() {
    return messages.size();
  }

  public long epoch() {
    return lane.epoch;
  }

  /** Some of its messages, by their indexes. */
  public Turn part(int from, int to) {
    return new Turn(lane, messages.subList(from, to), from == 0 ? history : FailureHistory.NONE);
  }

  /** Whether the head has failed before, with or without using an attempt. */
  public boolean hasFailed() {
    return lane.hasFailed();
  }

  /** For how long it has been failing. */
  public Duration failingFor() {
    Long since = lane.failingSince;
    return since == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
  }

  public static List<StoredMessage> messagesOf(List<Turn> turns) {
    List<StoredMessage> all = new ArrayList<>(turns.size());
    turns.forEach(turn -> all.addAll(turn.messages));
    return all;
  }

  /** How many messages they have together. */
  public static int count(List<Turn> turns) {
    int count = 0;
    for (Turn turn : turns) {
      count += turn.size();
    }
    return count;
  }

  /** The messages that have used an attempt. */
  public static List<StoredMessage> failedBefore(List<Turn> turns) {
    return turns.stream().filter(turn -> turn.history().attempts() > 0).map(Turn::message).toList();
  }
}
