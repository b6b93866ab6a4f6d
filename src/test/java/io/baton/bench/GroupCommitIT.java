package io.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.bench.BatonDrainer.Attached;
import io.baton.demo.Database;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The benchmark's parts work, and the hot path has its shape, by a count that needs no stopwatch.
 */
@Tag("all")
class GroupCommitIT {
  private static final int MESSAGES = 30_000;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void drainingABacklogTakesUnderOneCommitForTenMessages() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger).jvmOption("-XX:TieredStopAtLevel=1");
    String topic = BatonDrainer.topic(rig, plan);
    Attached node = Attached.start(rig, plan, "a");

    BatonDrainer.of(topic, node).drain(rig, Load.of(MESSAGES));
    node.jmx().close();
    node.node().stop();

    // A session reports its counts late, at the latest when it ends.
    String others =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    Rig.await("the node's sessions ended").until(() -> ledger.number(others) == 0);
    // This counts against the node its start, its stop, its lease and every read as well.
    assertThat((double) Benchmark.commits(ledger) / MESSAGES).isPositive().isLessThan(0.1);
  }

  @Test
  void theRivalsDrainInOrder() throws Exception {
    Database database = rig.postgres();
    for (Rival.Kind kind : Rival.Kind.values()) {
      Rival rival = new Rival(rig, kind, 2, database);
      assertThat(rival.drain(rig, new Load(300, 7, 0))).isPositive();
      assertThat(rival.drain(rig, new Load(300, 7, 0)))
          .as("with nothing left of the run before")
          .isPositive();
    }
  }

  @Test
  void theProbeSeesARepeatAndAnOvertaking() throws InterruptedException {
    Probe probe = new Probe();
    for (int number : new int[] {1, 3, 3, 2, 4}) {
      probe.handle(Probe.PREFIX + number, "a");
    }
    assertThat(probe.getFaults()).isEqualTo(2);
  }
}
