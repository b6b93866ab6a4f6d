package io.baton.producers;

import io.baton.forms.Subject;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.stall.Cases;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.Executable;

/**
 * The topics of one node, and their checks. Those of one topic run in turn, and those of different
 * topics side by side.
 */
public final class Stage {
  private record Check(Flow topic, String name, Executable body) {}

  private final Rig rig;
  private final NodePlan plan;
  private final List<Check> checks = new ArrayList<>();
  private volatile Node node;
  private Jmx jmx;

  public Stage(Rig rig, NodePlan plan) {
    this.rig = rig;
    this.plan = plan;
  }

  /** Adds a topic to the plan, with a recorder as its handler. */
  Flow topic() {
    return new Flow(this, Subject.add(rig, plan));
  }

  void add(Flow topic, String name, Executable body) {
    checks.add(new Check(topic, name, body));
  }

  /** Names the node that the topics ask from now on. */
  synchronized void use(Node started) {
    node = started;
    jmx = null;
  }

  /** Starts all checks against a node that was started from the plan. */
  public Stream<DynamicTest> run(Node started) {
    use(started);
    Cases cases = new Cases();
    Map<Flow, Cases.Case[]> latest = new HashMap<>();
    for (Check check : checks) {
      Cases.Case[] after = latest.getOrDefault(check.topic(), new Cases.Case[0]);
      latest.put(check.topic(), new Cases.Case[] {cases.add(check.name(), check.body(), after)});
    }
    return cases.tests();
  }

  Rig rig() {
    return rig;
  }

  NodePlan plan() {
    return plan;
  }

  Node node() {
    return node;
  }

  synchronized Jmx jmx() {
    if (jmx == null) {
      jmx = rig.scope().open(node::jmx);
    }
    return jmx;
  }
}
