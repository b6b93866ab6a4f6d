package io.baton.forms;

import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What producers send, and what becomes of it. One node serves all checks, since a start is slow.
 */
class ProducersIT {
  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicNode> oneNode() {
    NodePlan plan = rig.nodes();
    TcpProxy broker = plan.proxyBroker();
    Subject claim = Subject.add(rig, plan);
    Subject pinned = Subject.add(rig, plan).pinned();
    Subject http = Subject.add(rig, plan).set("queue.max-length", 3);
    for (Subject topic : List.of(claim, pinned)) {
      topic.set("retry.attempts", 1).set("on-exhausted", "dead-letter");
    }
    Node node = plan.start("solo");
    Jmx jmx = rig.scope().open(node::jmx);

    return Stream.of(
        dynamicContainer("claim", overAmqp(claim, node, jmx)),
        dynamicContainer("pinned", overAmqp(pinned, node, jmx)),
        dynamicContainer("HTTP", new IngressChecks(http, node, jmx, broker).all()));
  }

  @TestFactory
  @Tag("all")
  Stream<DynamicTest> pika() {
    NodePlan plan = rig.nodes();
    Subject claim = Subject.add(rig, plan);
    Subject pinned = Subject.add(rig, plan).pinned();
    plan.start("solo");
    return Stream.of(
        dynamicTest("claim", new ClientChecks(claim)::pika),
        dynamicTest("pinned", new ClientChecks(pinned)::pika));
  }

  private static Stream<DynamicTest> overAmqp(Subject topic, Node node, Jmx jmx) {
    return Stream.of(
            new ClientChecks(topic).all(),
            new HeaderChecks(topic, node, jmx).all(),
            new DeadQueueChecks(topic, node, jmx).all())
        .flatMap(checks -> checks);
  }
}
