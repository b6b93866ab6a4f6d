package io.baton.broker;

import io.baton.support.Durations;
import io.baton.support.Loop;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the policies on a topic's queues, and warns of each key that weakens a promise. While the
 * management API does not answer, what it said last still stands.
 */
public final class PolicyWatch implements Loop.Step {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyWatch.class);

  private static final Duration CHECK_EVERY = Duration.ofSeconds(30);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
  private static final Duration LAST_RETRY = Duration.ofMinutes(5);

  private record Findings(List<String> warnings, boolean deadQueueMayDrop) {}

  private final Topology topology;
  private final ManagementClient management;
  private volatile @Nullable Findings findings;
  private Duration retry = FIRST_RETRY;

  public PolicyWatch(Topology topology, ManagementClient management) {
    this.topology = topology;
    this.management = management;
  }

  /** One sentence for each harmful key on each queue. */
  public List<String> warnings() {
    Findings known = findings;
    return known == null ? List.of() : known.warnings();
  }

  /** Whether a policy is known that can drop or expire messages of the dead queue. */
  public boolean deadQueueMayDrop() {
    Findings known = findings;
    return known != null && known.deadQueueMayDrop();
  }

  /** Whether the policies have ever been read. Until then, nothing is known of them. */
  public boolean hasAnswered() {
    return findings != null;
  }

  @Override
  public Duration run() {
    try {
      Findings found = read();
      List<String> before = warnings();
      found.warnings().stream()
          .filter(warning -> !before.contains(warning))
          .forEach(warning -> LOG.warn("{}", warning));
      findings = found;
      retry = FIRST_RETRY;
      return CHECK_EVERY;
    } catch (IOException | RuntimeException e) {
      // Many brokers have no management API, or keep it from this user.
      LOG.debug("Could not read the policies: {}", Text.cause(e));
      Duration pause = retry;
      retry = Durations.min(retry.multipliedBy(2), LAST_RETRY);
      return pause;
    }
  }

  private List<String> ofSourceQueue(PolicyRules rules, PolicyReading reading) {
    String queue = topology.topic().settings().sourceQueue();
    try {
      return queue == null ? List.of() : rules.source(reading.of(queue));
    } catch (IOException e) {
      LOG.debug("Could not read the source queue, which may not exist yet", e);
      return List.of();
    }
  }

  private Findings read() throws IOException {
    PolicyRules rules = new PolicyRules(topology.topic(), management.version());
    PolicyReading reading = new PolicyReading(management);
    QueuePolicy intake = reading.of(topology.intake());
    QueuePolicy dead = reading.of(topology.dead());
    QueuePolicy node = reading.of(topology.nodeQueue());
    QueuePolicy will = reading.of(topology.willQueue());

    List<String> warnings = new ArrayList<>(rules.intake(intake));
    warnings.addAll(rules.dead(dead));
    warnings.addAll(rules.node(node));
    warnings.addAll(rules.will(will));
    warnings.addAll(ofSourceQueue(rules, reading));
    // Listing the cluster needs the tag monitoring, but any replicated queue shows that it is one.
    if (Stream.of(intake, dead, node, will).anyMatch(queue -> queue.members() > 1)) {
      rules.lostMember(intake, management.vhost()).ifPresent(warnings::add);
    }
    return new Findings(List.copyOf(warnings), PolicyRules.mayDrop(dead));
  }
}
