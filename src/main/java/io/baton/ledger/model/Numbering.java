package io.baton.ledger.model;

import java.time.Duration;

/** How a topic's batches are resequenced. */
public record Numbering(long first, Duration gapTimeout, boolean skipsGaps) {
  /** Without resequencing, any message still marked as early goes on at once. */
  public static final Numbering OFF = new Numbering(1, Duration.ZERO, true);
}
