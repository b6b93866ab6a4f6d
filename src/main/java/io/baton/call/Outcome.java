package io.baton.call;

import org.jspecify.annotations.Nullable;

/** How a call ended. Only a failed one has an error. */
record Outcome(Kind kind, @Nullable Throwable error) {
  enum Kind {
    /** The handler has done its work, and the finish has yet to be recorded. */
    HANDLED,
    /** The handler's work and the finish were committed together. */
    COMMITTED,
    FAILED,
    /** It returned after it had been given up as hung. That failure is recorded already. */
    ABANDONED,
    /** The database kept the transaction from beginning or from recording the finish. */
    POSTPONED,
    /** Only the ledger knows whether the message is finished. */
    UNKNOWN,
    /** The ledger refused the finish, since this node has been replaced. */
    FENCED
  }

  static Outcome of(Kind kind) {
    return new Outcome(kind, null);
  }

  static Outcome failed(Throwable error) {
    return new Outcome(Kind.FAILED, error);
  }
}
