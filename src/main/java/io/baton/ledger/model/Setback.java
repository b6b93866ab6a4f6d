package io.baton.ledger.model;

import java.time.Duration;

/**
 * Why a batch's head was not handled in its turn, and when the next one is due.
 *
 * @param history as it is afterwards
 */
public record Setback(
    Kind kind, StoredMessage message, FailureHistory history, String error, Duration delay) {
  /** What the turn does to the message. */
  public enum Kind {
    /** It has used an attempt. */
    COUNTED,
    /** It has used an attempt, and another member is to try next. */
    MOVED,
    /** It has failed, and used no attempt. */
    EXCUSED,
    /** Its own time has not come. */
    NOT_DUE
  }
}
