package io.baton.runtime;

import io.baton.broker.Topology;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Outage;
import io.baton.support.Pace;
import io.baton.support.Problems;
import io.baton.support.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Declares again what someone has deleted on the broker, and reads how full the queues are. */
final class TopologyWatch implements Loop.Step {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(3);

  /** A standby that cannot record receipts lets this many notices wait for it. */
  private static final int MAX_NOTICES = 50_000;

  /** Through an outage of its database, it keeps them for as long as a node that is down would. */
  private static final Duration OUTAGE_PATIENCE = Duration.ofMinutes(10);

  /** The depths of the intake, the dead queue and the source queue. */
  record Depths(Topology.Depth intake, Topology.Depth dead, long inSource) {
    long queued() {
      return intake.messages() + inSource;
    }
  }

  private final Topology topology;
  private final Outage outage;
  private final Problems problems;
  private final Runnable checkBindings;
  private final Pace pace;
  private Deadline nextEnsure = Deadline.now();
  private volatile @Nullable Depths depths;
  private Deadline patience = Deadline.in(OUTAGE_PATIENCE);

  TopologyWatch(
      Topology topology, Outage outage, Problems problems, Runnable checkBindings, Pace pace) {
    this.pace = pace;
    this.topology = topology;
    this.outage = outage;
    this.problems = problems;
    this.checkBindings = checkBindings;
  }

  @Override
  public Duration run() throws InterruptedException {
    try {
      if (nextEnsure.passed() || depths == null) {
        checkBindings.run();
        topology.ensure();
        nextEnsure = Deadline.in(pace.onBroker(Duration.ZERO));
      }
      depths =
          new Depths(
              topology.depth(topology.intake()),
              topology.depth(topology.dead()),
              topology.inSourceQueue());
      if (topology.topic().hasLeader()) {
        boundNodeQueue();
      }
      outage.recovered(topology);
    } catch (Refusal e) { // Now that the topic runs, waiting beats stopping.
      outage.failed(topology, new IOException(e.getMessage()));
    } catch (IOException | RuntimeException e) {
      depths = null;
      outage.failed(topology, e);
    }
    return CHECK_EVERY;
  }

  /**
   * The queue of a node that is down expires. One whose node is up and cannot read it would grow
   * until the broker's disk is full, which would stop every topic.
   */
  private void boundNodeQueue() throws IOException, InterruptedException {
    if (topology.depth(topology.nodeQueue()).messages() <= MAX_NOTICES) {
      patience = Deadline.in(OUTAGE_PATIENCE);
    } else if (problems.has(Problems.Kind.RECEIPTS)
        && (problems.has(Problems.Kind.DATABASE_REFUSES) || patience.passed())) {
      topology.purgeNodeQueue();
      LoggerFactory.getLogger(TopologyWatch.class)
          .error(
              "Emptied {}, since the ledger does not take its receipts. Should this node lead, it will handle a repeat of those ids again.",
              topology.nodeQueue());
    }
  }

  /** Empty until the broker has answered, and while it does not. */
  Optional<Depths> depths() {
    return Optional.ofNullable(depths);
  }
}
