package io.baton.cluster.claim;

import io.baton.cluster.NodeIdentity;
import io.baton.config.Topic;
import io.baton.ledger.Roster;
import io.baton.ledger.Roster.Lease;
import io.baton.support.Scheduler;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Decides that a silent member's batches move on, and expels it. Its claims are then free for the
 * other members' sweeps. The {@link FailureDetector} says who has been silent for too long.
 */
final class Takeover {
  private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

  private final NodeIdentity self;
  private final Topic topic;
  private final Roster roster;
  private final Scheduler scheduler;
  private final Runnable readLeasesNow;
  private final FailureDetector detector;
  private final AtomicBoolean expelling = new AtomicBoolean();

  Takeover(
      NodeIdentity self, Topic topic, Roster roster, Scheduler scheduler, Runnable readLeasesNow) {
    this.self = self;
    this.topic = topic;
    this.roster = roster;
    this.scheduler = scheduler;
    this.readLeasesNow = readLeasesNow;
    detector = new FailureDetector(self.lease());
  }

  void willFired(String process, long number) {
    detector.willFired(process, number);
    readLeasesNow.run();
  }

  void databaseWasAway() {
    detector.outage();
  }

  boolean hasMyId(Lease lease) {
    return lease.member().nodeId().equals(self.id());
  }

  /** Expels the members that are overdue (invariant 2), and returns whether one soon may be. */
  boolean expelOverdue(List<Lease> all) {
    List<Lease> others =
        all.stream().filter(lease -> !lease.process().equals(self.process())).toList();
    List<Lease> overdue = detector.overdue(others, System.nanoTime(), this::hasMyId);
    // On another thread, since it may have to wait for the silent member's locks.
    if (!overdue.isEmpty() && expelling.compareAndSet(false, true)) {
      scheduler.execute(topic.id("expel"), () -> expel(overdue));
    }
    return others.stream().anyMatch(detector::isSuspect);
  }

  private void expel(List<Lease> overdue) {
    try {
      for (Lease lease : overdue) {
        roster.endSessions(lease);
        if (roster.expelIfSilent(lease)) {
          LOG.warn(
              "Node {} is silent; its batches move on. topic={}",
              lease.member().nodeId(),
              topic.name());
        }
      }
    } catch (DataAccessException e) {
      LOG.debug("Could not expel a member; trying again", e);
    } finally {
      expelling.set(false);
      readLeasesNow.run();
    }
  }
}
