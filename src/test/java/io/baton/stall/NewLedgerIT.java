package io.baton.stall;

import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node on an empty database does not let new messages overtake what another ledger holds. */
@Tag("all")
class NewLedgerIT {
  private static final List<Sent> NEWER = Sent.orders(2, 4, 5);

  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicTest> theBrokerRemembersTheLastLedger() {
    NodePlan plan = rig.nodes().ledger(rig.postgres());
    TestTopic backlog = TestTopic.add(rig, plan);
    TestTopic drained = TestTopic.add(rig, plan);
    plan.set(backlog.setting("retry.attempts"), 100);
    backlog.recorder().behave(call -> 503);
    Node first = plan.start("first");
    backlog.producer().publish(Sent.orders(2, 1, 3));
    drained.producer().publish(Sent.orders(2, 1, 3));
    new Api(first, backlog.name()).awaitCount("waiting", 6);
    new Api(first, drained.name()).awaitCount("handled", 6);
    first.stop();
    backlog.recorder().behave(call -> 200);
    backlog.producer().publish(NEWER);
    NodePlan afterBacklog = onNewLedger(backlog);
    Node refused = afterBacklog.launch("refused");
    Node second = onNewLedger(drained).launch("second");

    Cases cases = new Cases();
    Cases.Case refusal =
        cases.add("a new ledger after a backlog is refused", () -> isRefused(refused, backlog));
    cases.add(
        "start-afresh starts it, with a warning",
        () -> startsAfresh(afterBacklog, backlog),
        refusal);
    Cases.Case clean =
        cases.add(
            "a new ledger after a clean stop draws a warning",
            () -> warnsAndWorks(second, drained, 4));
    cases.add(
        "a new ledger after an idle node was killed draws a warning",
        () -> killedWhileIdle(second, drained),
        clean);
    return cases.tests();
  }

  private NodePlan onNewLedger(TestTopic topic) {
    return rig.nodes().ledger(rig.postgres()).set(topic.setting("handler"), topic.recorder().url());
  }

  private void isRefused(Node node, TestTopic topic) {
    try {
      Rig.await("the node ended or ready").until(() -> !node.process().isAlive() || node.isReady());
      assertThat(node.process().isAlive()).as("the node runs").isFalse();
    } finally {
      node.kill();
    }
    assertThat(node.awaitExit()).as("exit status").isOne();
    assertThat(node.log()).contains("start-afresh");
    assertThat(topic.recorder().handled()).isEmpty();
    assertThat(rig.broker().readyMessages(topic.id("in"))).isEqualTo(NEWER.size());
  }

  private static void startsAfresh(NodePlan plan, TestTopic topic) {
    Node node = plan.set(topic.setting("start-afresh"), true).start("afresh");

    assertThat(awaitHandled(node, topic, NEWER)).matches(Verdict::isClean);
    assertThat(new Account(node, topic).loggedWarnings())
        .anyMatch(line -> line.contains("afresh") || line.contains("another ledger"));
  }

  private static void warnsAndWorks(Node node, TestTopic topic, int step) {
    node.awaitReady();
    topic.producer().publish(Sent.orders(2, step, step));

    assertThat(awaitHandled(node, topic)).matches(Verdict::isClean);
    assertThat(new Account(node, topic).loggedWarnings())
        .anyMatch(line -> line.contains("another ledger"));
  }

  private void killedWhileIdle(Node idle, TestTopic topic) {
    Api api = new Api(idle, topic.name());
    soon(idle, "it had been idle for well over ten seconds")
        .during(Duration.ofSeconds(14))
        .until(() -> api.count("waiting") == 0);
    idle.kill();

    warnsAndWorks(onNewLedger(topic).launch("third"), topic, 5);
  }
}
