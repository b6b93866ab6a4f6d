package io.baton.fault;

import io.baton.demo.Broker;
import io.baton.rig.NodePlan;
import java.util.List;
import java.util.Locale;

/** The strategy under trial, and the limits within which it makes its promises. */
enum Regime {
  CLAIM,
  PINNED,
  LOWEST_IP;

  /** Of the three nodes, and then the guest. */
  private static final List<String> ADDRESSES =
      List.of("10.0.0.9", "10.0.0.10", "10.0.0.100", "10.0.0.200");

  static Regime named(String strategy) {
    return valueOf(strategy.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** Otherwise each node has its own, embedded, and positions compare only within an epoch. */
  boolean sharesLedger() {
    return this == CLAIM;
  }

  /** A guest that came to lead would not know the old ids that the publisher sends again. */
  boolean admits(Fault fault) {
    return switch (fault.kind().part) {
      case DATABASE, DATABASE_LINK -> sharesLedger();
      case GUEST -> this != LOWEST_IP;
      case NODE, BROKER, BROKER_LINK -> true;
    };
  }

  /** A copy of the plan for the node with this index. */
  NodePlan planOf(int node, NodePlan common, Broker broker) {
    NodePlan plan = common.copy();
    if (this != CLAIM) {
      plan.topic("strategy", name().toLowerCase(Locale.ROOT).replace('_', '-'))
          .set("baton.node.ip", ADDRESSES.get(node))
          .set("baton.management-url", broker.managementUrl().orElseThrow());
    }
    return this == PINNED ? plan.topic("pinned-ip", ADDRESSES.get(0)) : plan;
  }
}
