package io.baton.fault;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The settings under trial, and the limits within which they make their promises. */
record Regime(String strategy, Set<Feature> features) {
  static final Regime CLAIM = of("claim");

  /** What {@code per-call} and {@code per-transaction} are set to. */
  static final int ROUND = 20;

  Regime {
    require(
        strategy.equals("claim")
            || EnumSet.of(Feature.CLUSTER, Feature.PER_CALL, Feature.LISTENER, Feature.RELEASE)
                .containsAll(features),
        "With a leader, choose among cluster, per-call, listener and release.");
    require(
        !features.contains(Feature.RELEASE)
            || EnumSet.of(Feature.RELEASE, Feature.CLUSTER, Feature.MARIADB).containsAll(features),
        "Beside release, choose among cluster and mariadb.");
    require(
        !features.contains(Feature.PER_TRANSACTION) || features.contains(Feature.TRANSACTIONAL),
        "per-transaction needs transactional.");
    require(
        !features.contains(Feature.LISTENER) || features.contains(Feature.PER_CALL),
        "The listener takes a list, so it needs per-call.");
    require(
        !features.containsAll(EnumSet.of(Feature.TRANSACTIONAL, Feature.PER_CALL))
            || features.contains(Feature.LISTENER),
        "transactional with per-call needs listener.");
  }

  static Regime of(String strategy, Feature... features) {
    return new Regime(strategy, Set.copyOf(List.of(features)));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  boolean has(Feature feature) {
    return features.contains(feature);
  }

  /** Otherwise each node has its own, embedded, and positions compare only within an epoch. */
  boolean sharesLedger() {
    return strategy.equals("claim");
  }

  boolean isPinned() {
    return strategy.equals("pinned");
  }

  /** How many messages of a batch a crash may repeat. */
  int turn() {
    return has(Feature.PER_CALL) || has(Feature.PER_TRANSACTION) ? ROUND : 1;
  }

  /** Whether an operator can correct, discard and replay. */
  boolean allowsRepairs() {
    return sharesLedger() && !has(Feature.RELEASE);
  }

  boolean admits(Kind kind) {
    return switch (kind) {
      case DATABASE_CRASH,
          READ_ONLY_DATABASE,
          DATABASE_CLOCK_JUMP,
          CUT_DATABASE_LINK,
          SILENT_DATABASE_LINK ->
          sharesLedger();
      // A guest that came to lead would not know the old ids that the publisher sends again.
      case JOIN -> sharesLedger() || isPinned();
      case BROKER_RESTART -> !has(Feature.CLUSTER);
      case CLUSTER_MEMBER_LOSS, CLUSTER_PARTITION -> has(Feature.CLUSTER);
      case CORRECT, DISCARD, REPLAY -> allowsRepairs();
      case MOVE_PIN -> isPinned();
      default -> true;
    };
  }
}
