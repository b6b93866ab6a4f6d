package io.baton.ledger.model;

/**
 * What the storer counts beside the messages that it stores.
 *
 * @param conflicts known ids that came with another body or batch
 * @param unbatched messages without the batchNo that the topic's settings look for
 * @param mixedPriorities deliveries that the broker ranks apart from the one before
 */
public record IntakeCounts(
    long duplicates, long conflicts, long unbatched, long filtered, long mixedPriorities) {
  public static final IntakeCounts NONE = new IntakeCounts(0, 0, 0, 0, 0);
  public static final IntakeCounts DUPLICATE = new IntakeCounts(1, 0, 0, 0, 0);
  public static final IntakeCounts CONFLICT = new IntakeCounts(0, 1, 0, 0, 0);
  public static final IntakeCounts UNBATCHED = new IntakeCounts(0, 0, 1, 0, 0);
  public static final IntakeCounts FILTERED = new IntakeCounts(0, 0, 0, 1, 0);
  public static final IntakeCounts MIXED_PRIORITY = new IntakeCounts(0, 0, 0, 0, 1);

  public IntakeCounts plus(IntakeCounts more) {
    return new IntakeCounts(
        duplicates + more.duplicates,
        conflicts + more.conflicts,
        unbatched + more.unbatched,
        filtered + more.filtered,
        mixedPriorities + more.mixedPriorities);
  }
}
