package io.baton.fault;

import java.time.Duration;
import java.util.Locale;

/**
 * One entry of a schedule.
 *
 * @param target which of the three nodes, or of the three members of a cluster
 * @param gap the time since the fault before
 * @param lasts the time until it begins to heal
 */
record Fault(Kind kind, int target, Duration gap, Duration lasts) {

  /** Two faults with the same answer never overlap. */
  String occupies() {
    return kind.part + (kind.part.isPerNode() ? " " + target : "");
  }

  /** The direction of a clock's jump, which the seed fixes too. */
  int sign() {
    return lasts.toMillis() % 2 == 0 ? 1 : -1;
  }

  @Override
  public String toString() {
    String where = "";
    if (kind.part.isPerNode() || kind == Kind.MOVE_PIN) {
      where = ", node " + Site.NODES.get(target);
    } else if (kind == Kind.CLUSTER_MEMBER_LOSS || kind == Kind.CLUSTER_PARTITION) {
      where = ", member " + target;
    }
    return String.format(Locale.ROOT, "%s%s, %.1f s", kind, where, lasts.toMillis() / 1e3);
  }
}
