package io.baton.cluster.claim;

import io.baton.cluster.ClusterView;
import io.baton.cluster.Engine;
import io.baton.cluster.NodeStatus;
import io.baton.ledger.Ledger;
import io.baton.ledger.OperatorCommands;
import io.baton.ledger.Roster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The nodes under claim, as the shared ledger has them. */
record ClaimView(
    Ledger ledger, Supplier<ClaimStrategy.@Nullable Active> active, Runnable readLeasesNow)
    implements ClusterView {
  @Override
  public Optional<Engine> engine() {
    return Optional.ofNullable(active.get()).map(ClaimStrategy.Active::engine);
  }

  @Override
  public List<NodeStatus> nodes() {
    Map<Long, Long> claims = ledger.reports().claims();
    return ledger.roster().leases().stream()
        .map(
            lease ->
                new NodeStatus(
                    lease.member().nodeId(),
                    lease.member().nodeIp(),
                    role(lease),
                    claims.getOrDefault(lease.member().id(), 0L),
                    Math.max(0, lease.ageMillis())))
        .toList();
  }

  private static NodeStatus.Role role(Roster.Lease lease) {
    if (lease.accepting()) {
      return NodeStatus.Role.WORKING;
    }
    return lease.handler() != null && lease.handler().down()
        ? NodeStatus.Role.RELIEVED
        : NodeStatus.Role.LEAVING;
  }

  /** It is the oldest member. One of release 0.1 purges in any case. */
  @Override
  public boolean purges() {
    ClaimStrategy.Active current = active.get();
    return current != null
        && ledger
            .lastRoll()
            .flatMap(roll -> roll.leases().stream().findFirst())
            .filter(oldest -> oldest.member().id() == current.tenure().member().id())
            .isPresent();
  }

  @Override
  public void pause(boolean on) {
    ledger.commands().keep(new OperatorCommands.Pause(on, 0));
    readLeasesNow.run();
  }
}
