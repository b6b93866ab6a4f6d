package io.baton.forms;

import static io.baton.forms.Messages.ids;
import static io.baton.forms.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.producers.BombChecks;
import io.baton.producers.Stage;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node with 256 MB of heap, which ends at its first OutOfMemoryError. */
@Tag("all")
@Tag("long")
class SmallHeapIT {

  private static final int BATCHES = 20;

  /** Three heaps of bodies, and four messages to a batch. */
  private static final int MESSAGES = Integer.getInteger("heap.messages", 80);

  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicNode> oneNode() {
    NodePlan plan =
        rig.nodes().ledger(rig.postgres()).heap("256m").jvmOption("-XX:+ExitOnOutOfMemoryError");
    Checksums handler = rig.scope().open(Checksums::new);
    Subject large = Subject.add(rig, plan).set("handler", handler.url());
    Subject small = Subject.add(rig, plan);
    Stage bombs = new Stage(rig, plan);
    BombChecks.addTo(bombs);
    Node node = plan.start("solo");

    return Stream.of(
        dynamicContainer("XML and split", bombs.run(node)),
        dynamicTest("a body that inflates past the limit is refused", () -> inflation(small)),
        dynamicTest(
            MESSAGES + " messages of 10 MiB pass",
            () -> largeBodies(MESSAGES, large, handler, node)));
  }

  @Test
  void theDefaultLedgerTakesMoreThanTheHeapHolds() {
    NodePlan plan = rig.nodes().heap("256m").jvmOption("-XX:+ExitOnOutOfMemoryError");
    Checksums handler = rig.scope().open(Checksums::new);
    Subject large = Subject.add(rig, plan).set("handler", handler.url());

    largeBodies(30, large, handler, plan.start("solo"));
  }

  private static void inflation(Subject topic) {
    byte[] packed = Messages.gzipPadded("{\"padding\":\"", 300, "\",\"msgID\":\"inflated\"}");
    topic.producer().publish(Sent.orders(5, 1, 2));
    Rig.awaitVerdict(topic.producer().confirmed(), topic.recorder());

    long start = System.nanoTime();
    topic.publish(withHeaders(Map.of()).contentEncoding("gzip"), packed);
    topic.producer().publish(Sent.orders(5, 3, 4));
    topic.awaitDead(1);
    System.out.printf(
        "%d bytes of gzip were in the dead queue after %d ms%n", packed.length, millisSince(start));

    assertThat(Subject.reason(topic.takeDead(1).get(0))).contains("inflates past");
    assertThat(Rig.awaitVerdict(topic.producer().confirmed(), topic.recorder()))
        .matches(Verdict::isClean);
  }

  private static void largeBodies(int count, Subject topic, Checksums handler, Node node) {
    byte[] body = new byte[10 << 20];
    new Random(1).nextBytes(body);
    List<Checksums.Seen> sent = new ArrayList<>();
    long start = System.nanoTime();
    try (Jmx jmx = node.jmx()) {
      topic.withIntakeStopped(
          jmx,
          () -> {
            for (int i = 0; i < count; i++) {
              body[0] = (byte) i;
              var message =
                  new Checksums.Seen(
                      "m" + i, "b" + i % BATCHES, Checksums.of(new ByteArrayInputStream(body)));
              topic.publish(ids(message.msgId(), message.batchNo()), body);
              sent.add(message);
            }
          });
    }
    long publishing = millisSince(start);

    while (handler.seen().size() < count) {
      int before = handler.seen().size();
      node.process().await("handling", () -> handler.seen().size() > before);
    }
    System.out.printf(
        "%d large messages: published in %d ms, handled in %d ms%n",
        count, publishing, millisSince(start) - publishing);
    assertThat(byBatch(handler.seen())).isEqualTo(byBatch(sent));
  }

  private static Map<String, List<Checksums.Seen>> byBatch(List<Checksums.Seen> messages) {
    return messages.stream().collect(Collectors.groupingBy(Checksums.Seen::batchNo));
  }

  private static long millisSince(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime).toMillis();
  }
}
