package io.baton.cluster.leader;

import io.baton.broker.Notice;
import io.baton.cluster.NodeIdentity;
import io.baton.support.Ip;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How the leader is chosen: the one difference between pinned and lowest-ip. */
public abstract sealed class LeaderChoice permits PinnedChoice, LowestIpChoice {
  /** The address that this node ranks by. */
  abstract Ip ip();

  /** Who should lead, of the live nodes that take work. */
  abstract Optional<Pulse> choose(List<Pulse> candidates);

  boolean isNominated() {
    return true;
  }

  /** Whether it is too early to say that this node is a standby, since it may yet be chosen. */
  boolean isPending() {
    return false;
  }

  Map<String, Object> news() {
    return Map.of();
  }

  /** Takes what another node has added to its pulse. */
  void hear(Notice notice) {}

  /** A remark for the health details. */
  abstract Optional<String> remark();

  static Ip addressOf(NodeIdentity self) {
    return Ip.parse(self.ip().replaceFirst("%.*", "")).orElseThrow();
  }
}
