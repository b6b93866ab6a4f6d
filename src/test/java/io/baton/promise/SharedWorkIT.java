package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.PythonProducer;
import io.baton.rig.Rig;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The main job. One run carries all of its checks, since three node starts are most of its cost.
 */
@Tag("all")
class SharedWorkIT {
  private static final int BATCHES = 200;
  private static final int STEPS = 25;
  private static final int DISTINCT = BATCHES * STEPS;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void threeNodesShareAPythonProducersBatchesInOrderAndOnce() {
    Recorder recorder = rig.recorder();
    List<Node> nodes = rig.nodes().ledger(rig.postgres()).handler(recorder).startAll("a", "b", "c");
    List<Sent> messages = Sent.withDuplicates(Sent.orders(BATCHES, 1, STEPS), 10);

    PythonProducer.publish(rig, messages);

    assertThat(Rig.awaitVerdict(messages, recorder)).matches(Verdict::isClean);
    assertThat(recorder.handledByNode())
        .containsOnlyKeys("a", "b", "c")
        .allSatisfy((node, count) -> assertThat(count).isGreaterThanOrEqualTo(DISTINCT * 15 / 100));
    for (Call call : recorder.calls()) {
      assertThat(call.msgId()).as("%s", call).isEqualTo(call.batchNo() + "-" + call.position());
      assertThat(call.attempt()).as("attempt of %s", call).isOne();
    }

    List<Jmx> views = nodes.stream().map(node -> rig.scope().open(node::jmx)).toList();
    Rig.await("the duplicates counted")
        .untilAsserted(() -> assertThat(duplicates(views)).isEqualTo(messages.size() - DISTINCT));
    views.forEach(this::assertFilterDecided);
    // The last message is a duplicate, so only now is it certain that none is still on its way.
    assertThat(recorder.calls()).hasSize(DISTINCT);
  }

  private long duplicates(List<Jmx> views) {
    String consumer = "baton." + rig.topic() + ".deduplicate";
    return views.stream().mapToLong(jmx -> jmx.processor(consumer, "DuplicateMessageCount")).sum();
  }

  /** Camel's {@code FilteredCount} is what a filter let through. */
  private void assertFilterDecided(Jmx jmx) {
    String filter = "baton." + rig.topic() + ".ownership";
    assertThat(jmx.processor(filter, "FilteredCount"))
        .as("what the ownership filter passed, which is some but not all")
        .isPositive()
        .isLessThan(jmx.processor(filter, "ExchangesTotal"));
  }
}
