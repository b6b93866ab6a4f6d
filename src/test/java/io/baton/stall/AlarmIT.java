package io.baton.stall;

import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.holds;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.demo.Broker;
import io.baton.demo.Environment;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.Gate;
import io.baton.promise.TestTopic;
import io.baton.rig.Jmx;
import io.baton.rig.ManagementApi;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker that is short of memory blocks every connection that publishes. */
@Tag("all")
class AlarmIT {
  private static final String PIN = "10.0.0.1";

  @RegisterExtension final Rig rig = new Rig();

  private Broker broker;
  private ManagementApi management;

  @TestFactory
  Stream<DynamicTest> duringAMemoryAlarm() {
    assumeTrue(
        Environment.variable("RIG_RABBITMQ_SERVER").isPresent()
            && Environment.variable("RIG_RABBITMQ_IMAGE").isEmpty(),
        "An alarm needs an installed RabbitMQ, named by RIG_RABBITMQ_SERVER.");
    broker = rig.privateBroker();
    management = new ManagementApi(rig);
    NodePlan claimPlan = rig.nodes().ledger(rig.postgres());
    TestTopic claim = TestTopic.add(rig, claimPlan);
    // The prefetch is a quarter of this, so the backlog drains only if acknowledgements get
    // through.
    claimPlan.set(claim.setting("max-backlog"), 200);
    NodePlan pinnedPlan = rig.nodes().ledger(rig.postgres()).set("baton.node.ip", PIN);
    TestTopic pinned = TestTopic.add(rig, pinnedPlan);
    pinnedPlan.set(pinned.setting("strategy"), "pinned").set(pinned.setting("pinned-ip"), PIN);
    Node claimant = claimPlan.launch("claimant");
    Node leader = pinnedPlan.start("leader");
    claimant.awaitReady();

    Jmx jmx = rig.scope().open(claimant::jmx);
    jmx.operateRoute(claim.id("intake"), "stop");
    claim.producer().publish(Sent.orders(10, 1, 15));
    Queues.publishWithoutId(claim);
    claim.producer().publish(Sent.orders(10, 16, 30));
    Gate gate = new Gate(pinned.recorder(), call -> true);
    pinned.producer().publish(Sent.orders(1, 1, 10));
    gate.awaitHolding(1);
    setAlarm(true);
    gate.open();

    Cases cases = new Cases();
    Cases.Case named =
        cases.add(
            "under pinned, health names the alarm",
            () -> new Account(leader, pinned).awaitProblem("alarm", "memory"));
    cases.add("under pinned, SIGTERM still ends the node", () -> terminates(leader), named);
    cases.add(
        "under claim, the backlog drains and the node stays ready",
        () -> drains(claimant, jmx, claim));
    cases.addLast(
        "the message without an id is dead once the alarm ends", () -> diesLater(claimant, claim));
    return cases.tests();
  }

  private void setAlarm(boolean on) {
    broker.control("set_vm_memory_high_watermark", on ? "0" : "0.6");
    // The management API may begin to listen later than the broker does.
    soon("the alarm " + (on ? "raised" : "ended"))
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> management.hasAlarm() == on);
  }

  private static void terminates(Node node) {
    node.process().signal("TERM");

    soon("the node ended").atMost(Duration.ofSeconds(25)).until(() -> !node.process().isAlive());
  }

  private void drains(Node node, Jmx jmx, TestTopic topic) {
    jmx.operateRoute(topic.id("intake"), "start");
    soon(node, "it was ready").until(node::isReady);

    // This outlasts both the lease and the wait for a confirm.
    holds(
        "the node ready",
        Duration.ofSeconds(12),
        () -> assertThat(node.isReady()).as("ready").isTrue());
    assertThat(awaitHandled(node, topic)).matches(Verdict::isClean);
    assertThat(node.isReady()).as("ready").isTrue();
  }

  private void diesLater(Node node, TestTopic topic) {
    setAlarm(false);

    soon(node, "the message was in the dead queue")
        .until(() -> broker.readyMessages(topic.id("dead")) > 0);
    assertThat(new Api(node, topic.name()).read("/dead").findValuesAsText("preview"))
        .containsOnly("no id");
  }
}
