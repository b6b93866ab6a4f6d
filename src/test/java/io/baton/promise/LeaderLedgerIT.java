package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Verdict;
import io.baton.rig.ManagementApi;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import io.baton.rig.Traffic;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The lowest node's ledger is on a server here, so that the test can take it away. */
class LeaderLedgerIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void leaderWithoutItsLedgerMakesWayUntilItIsBack() {
    NodePlan plan =
        rig.nodes()
            .handler(rig.recorder())
            .topic("strategy", "lowest-ip")
            .set("baton.management-url", new ManagementApi(rig).relay().url());
    NodePlan lowPlan = plan.copy().set("baton.node.ip", "10.0.0.9").ledger(rig.postgres());
    TcpProxy ledger = lowPlan.proxyLedger();
    Node low = lowPlan.launch("low");
    plan.set("baton.node.ip", "10.0.0.10").start("high");
    low.awaitReady();
    Traffic traffic = Traffic.start(rig, 10, Duration.ofMillis(200));
    awaitCallOn("low");

    ledger.cut();
    awaitCallOn("high");
    assertThat(low.isReady()).isFalse();

    ledger.heal();
    awaitCallOn("low");
    traffic.close();
    Verdict verdict = rig.awaitVerdict();
    assertThat(verdict).matches(Verdict::isCleanButForRepeats);
    assertThat(verdict.repeated().stream().map(id -> id.replaceFirst("-\\d+$", "")))
        .as("batches with a repeat")
        .doesNotHaveDuplicates();
  }

  private void awaitCallOn(String node) {
    Rig.await(node + " handles")
        .until(
            () -> {
              List<Call> calls = rig.recorder().calls();
              return !calls.isEmpty() && calls.get(calls.size() - 1).node().equals(node);
            });
  }
}
