package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A clean stop repeats nothing and reorders nothing. */
class RestartIT {
  private static final int BATCHES = 30;
  private static final long HANDLER_MILLIS = 80;

  @RegisterExtension final Rig rig = new Rig();

  private Recorder recorder;
  private NodePlan plan;

  @BeforeEach
  void planNodesWithABusyHandler() {
    recorder = rig.recorder();
    recorder.behave(
        call -> {
          Thread.sleep(
              HANDLER_MILLIS); // The handler's work, so that each stop meets running calls.
          return 200;
        });
    plan = rig.nodes().ledger(rig.postgres()).handler(recorder);
  }

  @Test
  void rollingRestartUnderTraffic() {
    List<Node> nodes = plan.startAll("a", "b", "c");
    Traffic traffic = Traffic.start(rig, BATCHES, Duration.ofMillis(HANDLER_MILLIS + 20));

    awaitProgress();
    for (Node node : nodes) {
      node.stop();
      awaitProgress();
      plan.start(node.id());
    }
    awaitProgress();
    traffic.close();

    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
  }

  @Test
  void nodesWithNewIdsHandleWhatCameWhileAllWereDown() {
    List<Node> old = plan.startAll("old-1", "old-2");
    rig.producer().publish(Sent.orders(BATCHES, 1, 40));
    awaitProgress();
    old.forEach(Node::stop);
    int handledByOld = recorder.handled().size();

    rig.producer().publish(Sent.orders(BATCHES, 1, 5));
    rig.producer().publish(Sent.withDuplicates(Sent.orders(BATCHES, 41, 60), 10));
    plan.startAll("new-1", "new-2");

    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(recorder.handled().subList(handledByOld, BATCHES * 60))
        .allSatisfy(success -> assertThat(success.call().node()).startsWith("new-"));
  }

  private void awaitProgress() {
    int target = recorder.handledIds() + 5 * BATCHES;
    Rig.await("more messages handled").until(() -> recorder.handledIds() >= target);
  }
}
