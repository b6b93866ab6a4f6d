package io.baton.cluster.leader;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.cluster.Freshness;
import io.baton.cluster.NodeStatus;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What this node has heard of the others under pinned and lowest-ip. Times are nanoseconds. */
final class Peers {
  private record Heard(Pulse pulse, long at) {}

  private final long leaseNanos;

  /** The latest pulse of each process. */
  private final Map<String, Heard> heard = new HashMap<>();

  private final Map<String, Long> wills = new HashMap<>();

  /** When each process last showed that it may be starting messages. */
  private final Map<String, Long> active = new HashMap<>();

  private long highestEpoch;

  Peers(Duration lease) {
    leaseNanos = lease.toNanos();
  }

  /** Returns whether the pulse may change who should lead. */
  synchronized boolean hear(Pulse pulse, long now) {
    Heard before = heard.get(pulse.process());
    if (pulse.epoch() > 0) {
      leading(pulse.process(), pulse.epoch(), now);
    }
    // Pulses travel on two channels, so an older one can arrive after a newer.
    if (before != null && before.pulse().number() >= pulse.number()) {
      return false;
    }
    heard.put(pulse.process(), new Heard(pulse, now));
    if (pulse.epoch() == 0) {
      active.remove(pulse.process());
    }
    return before == null
        || before.pulse().accepting() != pulse.accepting()
        || before.pulse().nominated() != pulse.nominated()
        || before.pulse().consuming() != pulse.consuming();
  }

  synchronized void leading(String process, long epoch, long now) {
    active.put(process, now);
    highestEpoch = Math.max(highestEpoch, epoch);
  }

  synchronized void willFired(String process, long number) {
    wills.merge(process, number, Math::max);
  }

  /** A node is live until its will fires, or it is silent for a lease. */
  synchronized List<Pulse> live(long now) {
    heard.values().removeIf(last -> now - last.at() > leaseNanos);
    wills.keySet().retainAll(heard.keySet());
    active.values().removeIf(at -> now - at > leaseNanos);
    return heard.values().stream()
        .map(Heard::pulse)
        .filter(pulse -> wills.getOrDefault(pulse.process(), -1L) < pulse.will())
        .toList();
  }

  /** The live nodes as an operator sees them. The leader is named by its process. */
  synchronized List<NodeStatus> statuses(long now, String leader) {
    return live(now).stream()
        .map(
            pulse ->
                new NodeStatus(
                    pulse.node(),
                    pulse.ip().toString(),
                    pulse.process().equals(leader)
                        ? NodeStatus.Role.LEADER
                        : NodeStatus.Role.STANDBY,
                    pulse.process().equals(leader) ? null : Long.valueOf(0),
                    NANOSECONDS.toMillis(now - requireNonNull(heard.get(pulse.process())).at())))
        .toList();
  }

  /** Uses the clock, so that the epoch is higher even than that of a leader never heard of. */
  synchronized long nextEpoch(long clockMillis) {
    highestEpoch = Math.max(clockMillis, highestEpoch + 1);
    return highestEpoch;
  }

  /** Returns the time after which no earlier leader can start a message any more. */
  synchronized Deadline quiet(long now) {
    long latest =
        active.values().stream()
            .mapToLong(at -> at - now + Freshness.WINDOW.toNanos())
            .max()
            .orElse(0);
    return new Deadline(now + latest);
  }
}
