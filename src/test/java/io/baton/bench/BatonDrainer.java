package io.baton.bench;

import io.baton.demo.Sent;
import io.baton.rig.Jmx;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.time.Duration;
import java.util.List;

/** One node with default settings and an empty handler, which stays up and warm between rounds. */
final class BatonDrainer implements Drainer {
  static final String EMPTY_HANDLER = "log:empty?level=OFF";

  private final Rig rig;
  private final Jmx jmx;
  private long published;

  BatonDrainer(Rig rig) {
    this.rig = rig;
    NodePlan plan = rig.nodes().asShipped().ledger(rig.postgres()).topic("handler", EMPTY_HANDLER);
    jmx = rig.scope().open(plan.start("bench")::jmx);
  }

  @Override
  public void fill(List<Sent> backlog) {
    jmx.operateRoute(route("intake"), "stop");
    rig.producer().publish(backlog);
    published += backlog.size();
    long waiting = rig.broker().readyMessages("baton." + rig.topic() + ".in");
    if (waiting != backlog.size()) {
      throw new AssertionError("The node had a head start: only " + waiting + " messages wait.");
    }
  }

  @Override
  public void drain() {
    jmx.operateRoute(route("intake"), "start");
    Rig.await("the backlog handled")
        .atMost(Duration.ofMinutes(10))
        .until(() -> jmx.route(route("delivery"), "ExchangesCompleted") >= published);
  }

  private String route(String name) {
    return "baton." + rig.topic() + "." + name;
  }
}
