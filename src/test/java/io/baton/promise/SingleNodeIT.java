package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.PythonProducer;
import io.baton.rig.Rig;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One node with no database setting, run from the jar as it is shipped. */
class SingleNodeIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  @Tag("all")
  void handlesAPythonProducersBatchesInOrderAndOnce() {
    rig.nodes().asShipped().handler(rig.recorder()).start("solo");
    List<Sent> messages = Sent.withDuplicates(Sent.orders(200, 1, 25), 10);

    PythonProducer.publish(rig, messages);

    assertThat(Rig.awaitVerdict(messages, rig.recorder())).matches(Verdict::isClean);
    assertThat(rig.folder("solo").resolve("data")).isNotEmptyDirectory();
  }

  @Test
  void losesNothingAndKnowsItsIdsAfterAKill() {
    int batches = 40;
    int heldStep = 10;
    Recorder recorder = rig.recorder();
    CountDownLatch killed = new CountDownLatch(1);
    recorder.behave(
        call -> {
          if (call.position() == heldStep) {
            killed.await();
          }
          return 200;
        });
    NodePlan plan = rig.nodes().handler(recorder);
    Node first = plan.start("solo");
    List<Sent> before = Sent.orders(batches, 1, 25);
    rig.producer().publish(before);
    Rig.await("every batch in the handler")
        .until(() -> recorder.calls().size() == batches * heldStep);
    // Steps that the ledger has only just committed, or that the broker still holds.
    rig.producer().publish(Sent.orders(batches, 26, 50));

    first.kill();
    killed.countDown();
    Node second = plan.start("solo");
    rig.awaitVerdict();

    try (Jmx jmx = second.jmx()) {
      String consumer = "baton." + rig.topic() + ".deduplicate";
      long redelivered = jmx.processor(consumer, "DuplicateMessageCount");
      rig.producer().publish(before);
      rig.producer().publish(Sent.orders(batches, 51, 51)); // Behind any repeat in its batch.
      Verdict verdict = rig.awaitVerdict();

      assertThat(verdict).matches(Verdict::isCleanButForRepeats);
      assertThat(verdict.repeated())
          .as("only what was in the handler comes again")
          .containsExactlyInAnyOrderElementsOf(
              Sent.orders(batches, heldStep, heldStep).stream().map(Sent::msgId).toList());
      assertThat(jmx.processor(consumer, "DuplicateMessageCount") - redelivered)
          .isEqualTo(before.size());
    }
    List<Long> epochs =
        recorder.calls().stream()
            .filter(call -> call.msgId().equals("order-1-" + heldStep))
            .map(Call::epoch)
            .toList();
    assertThat(epochs).as("epochs of a repeat").hasSize(2).doesNotHaveDuplicates().isSorted();
  }
}
