package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A clean stop repeats nothing and reorders nothing. */
@Tag("all")
@Tag("long")
class RestartIT {
  private static final int BATCHES = 15;
  private static final long HANDLER_MILLIS = 80;

  @RegisterExtension final Rig rig = new Rig();

  /** One run for both, since node starts are most of the cost. */
  @Test
  void nodesRestartInTurnAndAreThenAllReplaced() {
    rig.recorder()
        .behave(
            call -> {
              Thread.sleep(HANDLER_MILLIS); // So that each stop meets running calls.
              return 200;
            });
    NodePlan plan = rig.nodes().ledger(rig.postgres()).handler(rig.recorder());

    List<Node> restarted = rollingRestartUnderTraffic(plan);
    nodesWithNewIdsHandleWhatCameWhileAllWereDown(plan, restarted);
  }

  private List<Node> rollingRestartUnderTraffic(NodePlan plan) {
    List<Node> nodes = plan.startAll("a", "b", "c");
    List<Node> restarted = new ArrayList<>();
    Traffic traffic = Traffic.start(rig, BATCHES, Duration.ofMillis(HANDLER_MILLIS + 20));

    awaitProgress();
    for (Node node : nodes) {
      node.stop();
      awaitProgress();
      restarted.add(plan.start(node.id()));
    }
    awaitProgress();
    traffic.close();

    assertThat(rig.awaitVerdict()).as("after the rolling restart").matches(Verdict::isClean);
    return restarted;
  }

  private void nodesWithNewIdsHandleWhatCameWhileAllWereDown(NodePlan plan, List<Node> old) {
    int last = rig.recorder().handledIds() / BATCHES;
    rig.producer().publish(Sent.orders(BATCHES, last + 1, last + 60));
    awaitProgress();
    old.forEach(Node::stop);
    int handledByOld = rig.recorder().handled().size();

    rig.producer().publish(Sent.orders(BATCHES, 1, 5));
    rig.producer().publish(Sent.withDuplicates(Sent.orders(BATCHES, last + 61, last + 80), 10));
    plan.startAll("new-1", "new-2");

    assertThat(rig.awaitVerdict()).as("on the new nodes").matches(Verdict::isClean);
    assertThat(rig.recorder().handled().subList(handledByOld, BATCHES * (last + 80)))
        .allSatisfy(success -> assertThat(success.call().node()).startsWith("new-"));
  }

  private void awaitProgress() {
    int target = rig.recorder().handledIds() + 5 * BATCHES;
    Rig.await("more messages handled").until(() -> rig.recorder().handledIds() >= target);
  }
}
