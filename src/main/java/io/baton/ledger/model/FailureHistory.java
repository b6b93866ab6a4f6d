package io.baton.ledger.model;

/**
 * What has gone wrong with a message so far.
 *
 * @param attempts handler calls that failed
 * @param crashes how often a node died while this message may have been in its handler
 * @param bury it is to go to the dead queue, and no more to the handler
 */
public record FailureHistory(int attempts, int crashes, boolean parked, boolean bury) {
  public static final FailureHistory NONE = new FailureHistory(0, 0, false, false);

  /**
   * A takeover counts against every batch's head, running or not, so it counts only this far. From
   * here on each call is recorded before it starts, and only one that never returns counts.
   */
  public static final int WATCHED = 2;

  public FailureHistory toBury() {
    return new FailureHistory(attempts, crashes, parked, true);
  }
}
