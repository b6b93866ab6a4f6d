package io.baton.ledger.model;

import java.time.Duration;

/** How a topic's batches are resequenced. */
public record Numbering(long first, Duration gapTimeout, boolean skipsGaps) {
  /** For a topic that is no longer resequenced: whatever is still early goes on. */
  public static final Numbering OFF = new Numbering(1, Duration.ZERO, true);
}
