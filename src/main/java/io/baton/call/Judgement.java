package io.baton.call;

import java.time.Duration;

/**
 * Whose fault a failed call is.
 *
 * @param atLeast the wait that the service has asked for, or zero
 */
record Judgement(Kind kind, Duration atLeast) {
  enum Kind {
    /** The service is away or busy, and the message uses no attempt. */
    EXCUSED,
    /** The message uses an attempt. */
    COUNTED,
    /** No further attempt can help. */
    HOPELESS
  }

  static final Judgement HOPELESS = new Judgement(Kind.HOPELESS, Duration.ZERO);

  boolean excuses() {
    return kind == Kind.EXCUSED;
  }
}
