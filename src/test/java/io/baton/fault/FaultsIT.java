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
    Trial trial = new Trial(rig, List.of(rig.privateBroker()), Regime.CLAIM);

    trial.survive(Schedule.of(SEED, false).limit(Kind.values().length - 1));
  }

  @Test
  void promisesOutlastTheLossOfTheIntakesLeader() throws Exception {
    List<Broker> members = rig.privateCluster();
    Trial trial = new Trial(rig, members, Regime.CLAIM);
    int leader = Quorum.awaitLeaderOfThree(members.get(0), "baton." + rig.topic() + ".in");

    trial.surviveWithout(members.get(leader));
  }
}
