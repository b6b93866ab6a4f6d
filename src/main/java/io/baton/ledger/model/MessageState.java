package io.baton.ledger.model;

/** A message's state. SQL names one as $waiting or $early. */
public enum MessageState {
  WAITING(0),
  /** Stored with the code of WAITING: a message is handled if baton_waiting no longer has it. */
  HANDLED(0),
  DEAD(2),
  /** Waiting for an earlier number of its batch. */
  EARLY(3),
  /** Finished by an operator, without a call. Release 0.1 reads this code as handled. */
  DISCARDED(1);

  private static final MessageState[] ALL = values(); // Which makes a copy each time.

  private final int code;

  MessageState(int code) {
    this.code = code;
  }

  /** What the column "state" holds. Released ledgers have these numbers, so they never change. */
  public int code() {
    return code;
  }

  public static MessageState of(int code) {
    for (MessageState state : ALL) {
      if (state.code == code) {
        return state;
      }
    }
    return WAITING;
  }

  public boolean isFinished() {
    return this != WAITING && this != EARLY;
  }
}
