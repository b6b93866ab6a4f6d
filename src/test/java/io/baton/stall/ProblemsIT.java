package io.baton.stall;

import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.Gate;
import io.baton.promise.TestTopic;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two nodes say why each topic is held up, and say nothing of one that is idle or flows. */
class ProblemsIT {
  private static final String IP_OF_A = "10.0.0.1";

  @RegisterExtension final Rig rig = new Rig();

  private Database ledger;
  private Node a;
  private Node b;
  private Jmx jmxOfA;

  @TestFactory
  Stream<DynamicTest> noStallIsSilent() {
    ledger = rig.postgres();
    NodePlan plan = rig.nodes().ledger(ledger);
    TestTopic flowing = TestTopic.add(rig, plan);
    TestTopic failing = TestTopic.add(rig, plan);
    plan.set(failing.setting("retry.attempts"), 1).set(failing.setting("retry.delay"), "100ms");
    TestTopic hanging = TestTopic.add(rig, plan);
    plan.set(hanging.setting("timeout"), "5m");
    TestTopic operated = TestTopic.add(rig, plan);
    TestTopic stopped = TestTopic.add(rig, plan);
    TestTopic pinned = TestTopic.add(rig, plan);
    plan.set(pinned.setting("strategy"), "pinned").set(pinned.setting("pinned-ip"), "10.0.0.99");
    a = plan.set("baton.node.ip", IP_OF_A).launch("a");
    b = plan.set("baton.node.ip", "10.0.0.2").start("b");
    a.awaitReady();
    jmxOfA = rig.scope().open(a::jmx);

    Cases cases = new Cases();
    cases.add("an idle or flowing topic has no problem", () -> idleAndFlowing(flowing));
    cases.add("a parked batch is named, and the node stays ready", () -> parked(failing));
    cases.add("a head that does not move is named", () -> unmoved(hanging));
    Cases.Case pause = cases.add("a pause is named", () -> paused(operated));
    cases.add("the dead queue's depth is shown", () -> deadDepth(operated), pause);
    cases.add("a stopped route is named on both nodes", () -> routeStopped(stopped));
    cases.add("an intake that nobody consumes is named, with its depth", () -> unconsumed(pinned));
    cases.addLast(
        "a refused finish is named, and the node is not ready", () -> finishRefused(operated));
    return cases.tests();
  }

  /** The batch has a backlog for longer than a head may stay, but its head keeps changing. */
  private void idleAndFlowing(TestTopic topic) {
    Account account = new Account(a, topic);
    account.awaitNoProblem();
    assertThat((String[]) account.attribute(jmxOfA, "Problems")).isEmpty();
    topic
        .recorder()
        .behave(
            call -> {
              Thread.sleep(500);
              return 200;
            });
    topic.producer().publish(Sent.orders(1, 1, 38));

    soon(a, "the backlog was handled")
        .until(
            () -> {
              assertThat(account.problems()).isEmpty();
              assertThat(new Account(b, topic).problems()).isEmpty();
              return topic.recorder().handledIds() == 38;
            });
  }

  private void parked(TestTopic topic) {
    Account account = new Account(a, topic);
    topic.recorder().behave(call -> 500);
    topic.producer().publish(Sent.orders(1, 1, 2));

    awaitEverywhere(topic, "parked");
    // Another case may be keeping a node from being ready for a while.
    soon("both nodes ready").until(() -> a.isReady() && b.isReady());
    assertThat(account.api().count("parked")).isOne();

    topic.recorder().behave(call -> 200);
    account.api().post("/batch/retry?batchNo=order-1");
    awaitRecovery(topic);
  }

  private void unmoved(TestTopic topic) {
    Gate gate = new Gate(topic.recorder(), call -> true);
    topic.producer().publish(Sent.orders(1, 1, 2));
    try {
      gate.awaitHolding(1);
      awaitEverywhere(topic, "has not moved");
    } finally {
      gate.open();
    }
    awaitRecovery(topic);
  }

  private void paused(TestTopic topic) {
    Api api = new Api(b, topic.name());
    assertThat(api.post("/pause").statusCode()).isEqualTo(200);
    try {
      topic.producer().publish(Sent.orders(2, 1, 2));
      awaitEverywhere(topic, "paused");
    } finally {
      api.post("/resume");
    }
    awaitRecovery(topic);
  }

  private void deadDepth(TestTopic topic) {
    awaitDepth(topic, "inDeadQueue", "baton_in_dead_queue", "InDeadQueue", 0);
    Queues.publishWithoutId(topic);
    Queues.publishWithoutId(topic);
    awaitDepth(topic, "inDeadQueue", "baton_in_dead_queue", "InDeadQueue", 2);
  }

  /** Of so many batches, some are all but sure to be on the node whose route is stopped. */
  private void routeStopped(TestTopic topic) {
    jmxOfA.operateRoute(topic.id("delivery"), "stop");
    try {
      topic.producer().publish(Sent.orders(24, 1, 1));
      awaitEverywhere(topic, "route is stopped");
      assertThat(new Account(b, topic).problems())
          .anySatisfy(
              problem ->
                  assertThat(problem).startsWith("On the node ").contains("route is stopped"));
    } finally {
      jmxOfA.operateRoute(topic.id("delivery"), "start");
    }
    awaitRecovery(topic);
  }

  private void unconsumed(TestTopic topic) {
    topic.producer().publish(Sent.orders(1, 1, 3));

    awaitEverywhere(topic, "no node consumes");
    awaitDepth(topic, "queued", "baton_queued", "Queued", 3);

    assertThat(new Api(b, topic.name()).post("/pin?ip=" + IP_OF_A).statusCode()).isEqualTo(200);
    awaitRecovery(topic);
    awaitDepth(topic, "queued", "baton_queued", "Queued", 0);
  }

  /** The trigger refuses the finishes of every topic, so this case runs alone. */
  private void finishRefused(TestTopic topic) {
    soon("both nodes ready").until(() -> a.isReady() && b.isReady());
    RefusingTrigger trigger = RefusingTrigger.before("INSERT ON baton_finish", ledger);
    topic.producer().publish(Sent.orders(24, 3, 4));

    soon(a, "readiness failed")
        .until(() -> a.get("/actuator/health/readiness").statusCode() == 503);
    new Account(a, topic).awaitProblem("The database refuses", RefusingTrigger.WORDS);
    soon(a, "readiness still failed")
        .atMost(Duration.ofSeconds(10))
        .during(Duration.ofSeconds(2))
        .until(() -> !a.isReady());

    trigger.drop();
    awaitRecovery(topic);
    soon("both nodes ready again").until(() -> a.isReady() && b.isReady());
    assertThat(topic.recorder().calls()).extracting(Call::attempt).containsOnly(1);
  }

  private void awaitEverywhere(TestTopic topic, String fragment) {
    Account account = new Account(a, topic);
    account.awaitProblem(fragment);
    new Account(b, topic).awaitProblem(fragment);
    soon("the problem in JMX")
        .untilAsserted(
            () ->
                assertThat((String[]) account.attribute(jmxOfA, "Problems"))
                    .anySatisfy(problem -> assertThat(problem).contains(fragment)));
  }

  private void awaitRecovery(TestTopic topic) {
    assertThat(awaitHandled(a, topic)).matches(Verdict::isCleanButForRepeats);
    new Account(a, topic).awaitNoProblem();
    new Account(b, topic).awaitNoProblem();
  }

  private void awaitDepth(
      TestTopic topic, String count, String metric, String attribute, int depth) {
    Account account = new Account(a, topic);
    soon(a, count + " was " + depth)
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              assertThat(account.api().read("").path(count).asText())
                  .as(count)
                  .isEqualTo("" + depth);
              assertThat(account.metric(metric)).as(metric).isEqualTo(depth);
              assertThat(String.valueOf(account.attribute(jmxOfA, attribute)))
                  .as(attribute)
                  .isEqualTo("" + depth);
            });
  }
}
