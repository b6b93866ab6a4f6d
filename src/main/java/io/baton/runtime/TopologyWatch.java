package io.baton.runtime;

import io.baton.broker.ManagementClient;
import io.baton.broker.Topology;
import io.baton.support.Loop;
import io.baton.support.Outage;
import io.baton.support.Refusal;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Declares again what someone has deleted on the broker, and counts the intake's consumers. */
final class TopologyWatch implements Loop.Step {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(3);

  private final Topology topology;
  private final Outage outage;
  private final @Nullable ManagementClient management;
  private volatile int intakeConsumers;

  TopologyWatch(Topology topology, Outage outage, @Nullable ManagementClient management) {
    this.topology = topology;
    this.outage = outage;
    this.management = management;
  }

  @Override
  public Duration run() throws InterruptedException {
    try {
      if (management != null) {
        management.warnIfUnbound(topology.topic(), topology.intake());
      }
      topology.ensure();
      intakeConsumers = topology.consumers(topology.intake());
      outage.recovered(topology);
    } catch (Refusal e) { // Now that the topic runs, waiting beats stopping.
      outage.failed(topology, new IOException(e.getMessage()));
    } catch (IOException | RuntimeException e) {
      outage.failed(topology, e);
    }
    return CHECK_EVERY;
  }

  boolean isIntakeConsumed() {
    return intakeConsumers > 0;
  }
}
