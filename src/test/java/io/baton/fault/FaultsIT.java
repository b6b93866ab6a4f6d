package io.baton.fault;

import io.baton.demo.Broker;
import io.baton.rig.Rig;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The short runs of the fault suite. */
@Tag("all")
@Tag("long")
class FaultsIT {
  private static final long SEED = 1;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void promisesOutlastOneFaultOfEachKind() throws Exception {
    Trial trial = new Trial(rig, Regime.CLAIM);
    List<Kind> kinds = trial.kinds();

    trial.survive(Schedule.of(SEED, kinds).limit(kinds.size()));
  }

  @Test
  void promisesOutlastTheLossOfTheIntakesLeader() throws Exception {
    Trial trial = new Trial(rig, Regime.of("claim", Feature.CLUSTER));
    List<Broker> members = trial.brokers();
    int leader = Quorum.awaitLeaderOfThree(members.get(0), "baton." + rig.topic() + ".in");

    trial.surviveWithout(members.get(leader));
  }
}
