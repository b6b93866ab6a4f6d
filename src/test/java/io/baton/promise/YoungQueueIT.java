package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Broker;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker that is killed just after it made a quorum queue may bring it back unusable. */
@Tag("all")
@Tag("long")
class YoungQueueIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void nodeOutlastsABrokerThatDiesAsItJoins() {
    Broker broker = rig.privateBroker();
    NodePlan plan = rig.nodes().set("baton.node.ip", "10.0.0.1");
    List<TestTopic> topics = List.of(TestTopic.add(rig, plan), TestTopic.add(rig, plan));
    plan.set(topics.get(1).setting("strategy"), "pinned")
        .set(topics.get(1).setting("pinned-ip"), "10.0.0.1");
    plan.start("a").stop(); // The topics' own queues are older, and safe.

    Node node = plan.launch("b");
    for (TestTopic topic : topics) {
      Rig.await("the node's queues")
          .ignoreExceptions()
          .until(() -> broker.readyMessages(topic.id("will.b")) >= 0);
    }
    broker.kill();
    broker.start();

    node.awaitReady();
    for (TestTopic topic : topics) {
      topic.producer().publish(Sent.orders(4, 1, 3));
      assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    }
  }
}
