package io.baton.stall;

import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.holds;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.TestTopic;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Under pinned, a node whose own ledger refuses a write lives, says so, and harms no broker. */
@Tag("all")
class PinnedLedgerIT {
  private static final String PIN = "10.0.0.1";

  /** This is past the 50,000 at which a standby gives its queue up, with room for its prefetch. */
  private static final int NOTICES = 52_000;

  @RegisterExtension final Rig rig = new Rig();

  private Node standby;
  private RefusingTrigger receipts;

  @TestFactory
  Stream<DynamicTest> aRefusingLedgerIsWaitedFor() {
    NodePlan pair = rig.nodes();
    TestTopic shared = pinned(pair);
    Database standbysLedger = rig.postgres();
    Node leader = pair.copy().ledger(rig.postgres()).launch("leader");
    standby = pair.ledger(standbysLedger).set("baton.node.ip", "10.0.0.2").launch("standby");

    Database startersLedger = rig.postgres();
    NodePlan alone = rig.nodes().ledger(startersLedger);
    TestTopic own = pinned(alone);
    TcpProxy broker = alone.proxyBroker();
    broker.cut();
    Node starter = alone.launch("starter");

    leader.awaitReady();
    standby.awaitReady();
    receipts = RefusingTrigger.before("INSERT ON baton_message", standbysLedger);
    shared.producer().publish(Sent.orders(2, 1, 2));
    awaitHandled(leader, shared);
    receipts.awaitRefusals(standby, 1);

    Cases cases = new Cases();
    Cases.Case named =
        cases.add("a standby that cannot record receipts says so", () -> standbyIsNotReady(shared));
    cases.add(
        "a standby that cannot record receipts empties its queue",
        () -> queueIsBounded(shared),
        named);
    cases.add(
        "a database error while the topic starts is waited out",
        () -> startIsRetried(starter, own, startersLedger, broker));
    return cases.tests();
  }

  private TestTopic pinned(NodePlan plan) {
    TestTopic topic = TestTopic.add(rig, plan);
    plan.set(topic.setting("strategy"), "pinned")
        .set(topic.setting("pinned-ip"), PIN)
        .set("baton.node.ip", PIN);
    return topic;
  }

  private void standbyIsNotReady(TestTopic topic) {
    new Account(standby, topic).awaitProblem("receipts");
    holds(
        "the standby not ready",
        Duration.ofSeconds(3),
        () -> assertThat(standby.isReady()).as("ready").isFalse());
  }

  /** The refused receipts are at the head of the queue, so nothing behind them is consumed. */
  private void queueIsBounded(TestTopic topic) {
    String queue = topic.id("node.standby");
    BasicProperties junk = new BasicProperties.Builder().type("junk").deliveryMode(2).build();
    Queues.fill(rig.broker(), queue, NOTICES, number -> junk, "");

    soon(standby, "its queue was emptied")
        .ignoreException(IllegalStateException.class)
        .untilAsserted(
            () -> assertThat(rig.broker().readyMessages(queue)).isLessThan(NOTICES / 10));

    receipts.drop();
    soon(standby, "it was ready again").until(standby::isReady);
  }

  /**
   * The node opens its ledger while it waits for the broker, which gives the trigger its moment.
   */
  private static void startIsRetried(Node node, TestTopic topic, Database ledger, TcpProxy broker) {
    soon(node, "the ledger was opened")
        .ignoreException(IllegalStateException.class)
        .until(() -> ledger.number("SELECT count(*) FROM baton_topic") == 1);
    RefusingTrigger trigger = RefusingTrigger.before("UPDATE OF pin_ip ON baton_topic", ledger);
    broker.heal();

    trigger.awaitRefusals(node, 2);
    assertThat(node.isReady()).isFalse();

    trigger.drop();
    soon(node, "it was ready").until(node::isReady);
    topic.producer().publish(Sent.orders(2, 1, 3));
    assertThat(awaitHandled(node, topic)).matches(Verdict::isClean);
  }
}
