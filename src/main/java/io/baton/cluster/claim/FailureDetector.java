package io.baton.cluster.claim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.baton.cluster.Freshness;
import io.baton.ledger.Roster.Lease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Judges which members have been silent for too long. It counts only time in which this node could
 * itself reach the database, so an outage that all share moves nothing.
 */
final class FailureDetector {
  /** After an outage, a member whose will has fired may need this long to connect again. */
  private static final long RECONNECT_NANOS = SECONDS.toNanos(4);

  /** The credit is the silence from before this node started, by the database's clock. */
  private record Heard(long beats, long at, long credit) {}

  private final long leaseNanos;
  private final Map<Long, Heard> heard = new HashMap<>();

  /** The latest will that has fired, by process. */
  private final Map<String, Long> wills = new ConcurrentHashMap<>();

  private boolean looked;
  private long lastLook;
  private @Nullable Long backAt;
  private boolean away;

  FailureDetector(Duration lease) {
    leaseNanos = lease.toNanos();
  }

  void willFired(String process, long number) {
    wills.merge(process, number, Math::max);
  }

  /** A member is suspect from when its will fires until it holds a new one. */
  boolean isSuspect(Lease lease) {
    return wills.getOrDefault(lease.process(), -1L) >= lease.will();
  }

  void outage() {
    away = true;
  }

  /**
   * @param now a time after the leases were read
   * @param impatient the members that get no more than a suspect does
   */
  List<Lease> overdue(List<Lease> leases, long now, Predicate<Lease> impatient) {
    long window = Freshness.WINDOW.toNanos();
    boolean unbroken = looked && !away && now - lastLook < window;
    if (away) {
      backAt = now;
    }
    List<Lease> overdue = new ArrayList<>();
    for (Lease lease : leases) {
      Heard last = heard.get(lease.member().id());
      if (last == null || last.beats() != lease.beats() || !unbroken) {
        long age = Math.min(MILLISECONDS.toNanos(lease.ageMillis()), leaseNanos - 2 * window);
        last = new Heard(lease.beats(), now, looked ? 0 : Math.max(0, age));
        heard.put(lease.member().id(), last);
      }
      long silent = now - last.at();
      boolean settled = backAt == null || now - backAt > RECONNECT_NANOS;
      boolean expired = silent + last.credit() > leaseNanos;
      if (silent > window
          && (expired || (settled && (isSuspect(lease) || impatient.test(lease))))) {
        overdue.add(lease);
      }
    }
    heard
        .keySet()
        .retainAll(leases.stream().map(lease -> lease.member().id()).collect(Collectors.toSet()));
    wills.keySet().retainAll(leases.stream().map(Lease::process).collect(Collectors.toSet()));
    looked = true;
    away = false;
    lastLook = now;
    return overdue;
  }
}
