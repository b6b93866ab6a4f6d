package io.baton.stall;

import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Backlogs that are large in bytes drain through a small heap. Each case has a node of its own. */
@Tag("all")
@Tag("long")
class HeavyBacklogIT {
  private static final int BATCHES = 20;
  private static final Duration DRAIN = Duration.ofMinutes(2);
  private static final String IP = "10.0.0.1";

  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicTest> heavyBacklogsDrain() throws IOException {
    NodePlan small = rig.nodes().ledger(rig.postgres()).heap("160m");
    TestTopic headers = TestTopic.add(rig, small);

    Path routes = rig.scope().folder("routes");
    Templates.addFirst(routes, "ingress", "- delay: {constant: 50}");
    NodePlan slow =
        rig.nodes()
            .ledger(rig.postgres())
            .heap("256m")
            .set("baton.routes", routes)
            .set("baton.node.ip", IP);
    TestTopic bodies = TestTopic.add(rig, slow);
    slow.set(bodies.setting("strategy"), "pinned").set(bodies.setting("pinned-ip"), "10.0.0.99");

    Cases cases = new Cases();
    cases.add(
        "more bytes of headers than the heap has",
        () -> largeHeaders(small.start("small"), headers));
    cases.add(
        "large bodies under pinned take one leadership",
        () -> largeBodies(slow.start("slow"), bodies));
    return cases.tests();
  }

  private void largeHeaders(Node node, TestTopic topic) {
    String padding = "x".repeat(60_000);
    List<Sent> sent = messages(3000, "{}");
    try (Jmx jmx = node.jmx()) {
      jmx.operateRoute(topic.id("intake"), "stop");
      Queues.fill(
          rig.broker(),
          topic.id("in"),
          sent.size(),
          number -> {
            BasicProperties properties = Producer.properties(sent.get(number - 1));
            Map<String, Object> headers = new HashMap<>(properties.getHeaders());
            headers.put("padding", padding);
            return properties.builder().headers(headers).build();
          },
          "{}");
      assertThat(rig.broker().readyMessages(topic.id("in"))).isEqualTo(sent.size());
      jmx.operateRoute(topic.id("intake"), "start");
    }

    soon(node, "the backlog drained")
        .atMost(DRAIN)
        .until(() -> topic.recorder().handledIds() == sent.size());
    assertThat(Verdict.of(sent, topic.recorder().handled())).matches(Verdict::isCleanButForRepeats);
    assertThat(topic.recorder().calls().get(0).header("padding")).hasSameSizeAs(padding);
  }

  /** Storing these takes 20 seconds or more, which is twice the leader's wait for a confirm. */
  private void largeBodies(Node node, TestTopic topic) {
    List<Sent> sent = messages(400, "\"" + "x".repeat(400_000) + "\"");
    topic.producer().publish(sent);
    assertThat(new Api(node, topic.name()).post("/pin?ip=" + IP).statusCode()).isEqualTo(200);

    soon(node, "the backlog drained")
        .atMost(DRAIN)
        .until(() -> topic.recorder().handledIds() == sent.size() || leaderships(node) > 1);
    assertThat(leaderships(node)).as("leaderships").isOne();
    assertThat(Verdict.of(sent, topic.recorder().handled())).matches(Verdict::isClean);
  }

  private static long leaderships(Node node) {
    return node.log().lines().filter(line -> line.contains("Leading as")).count();
  }

  private static List<Sent> messages(int count, String body) {
    return Sent.orders(BATCHES, 1, count / BATCHES).stream()
        .map(step -> new Sent(step.msgId(), step.batchNo(), body))
        .toList();
  }
}
