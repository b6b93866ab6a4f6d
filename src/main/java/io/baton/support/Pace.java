package io.baton.support;

import java.time.Duration;

/**
 * How seldom a topic repeats a chore that found nothing to do, so that many idle ones cost little.
 */
public record Pace(int topics) {
  /** Up to this many topics on a node, each keeps the usual pace. */
  private static final int FEW = 20;

  /** For a look at the ledger: a second longer for each further topic. */
  public Duration inLedger(Duration usual) {
    return usual.plusSeconds(Math.max(0, topics - FEW));
  }

  /** For a look at the broker: a tenth of a second longer for each further topic. */
  public Duration onBroker(Duration usual) {
    return usual.plusMillis(100L * Math.max(0, topics - FEW));
  }
}
