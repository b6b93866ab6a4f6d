package io.baton.cluster.leader;

import io.baton.broker.Feed;
import io.baton.broker.NoticePublisher;
import io.baton.cluster.Engine;
import io.baton.cluster.EngineFactory;
import io.baton.cluster.NodeIdentity;
import io.baton.config.Topic;
import io.baton.intake.AckPolicy;
import io.baton.intake.StoreListener;
import io.baton.lane.Announcement;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.StoredMessage;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Begins and ends this node's tenures as the leader. Every new feed of the intake is a new tenure.
 * Its lock keeps other writes to the ledger out while one begins or ends.
 */
final class Succession implements StoreListener {
  private static final Logger LOG = LoggerFactory.getLogger(Succession.class);

  /** A tenure, and the engine that works under it. */
  record Active(LeaderTenure tenure, Engine engine) {}

  private final NodeIdentity self;
  private final Topic topic;
  private final Election election;
  private final Replicator replicator;
  private final EngineFactory engines;
  private final NoticePublisher notices;
  private final Runnable onChange;
  private volatile @Nullable Active active;

  Succession(
      NodeIdentity self,
      Topic topic,
      Election election,
      Replicator replicator,
      EngineFactory engines,
      NoticePublisher notices,
      Runnable onChange) {
    this.self = self;
    this.topic = topic;
    this.election = election;
    this.replicator = replicator;
    this.engines = engines;
    this.notices = notices;
    this.onChange = onChange;
  }

  /** Null on a standby. */
  @Nullable Active active() {
    return active;
  }

  @Override
  public Optional<AckPolicy> begin(Feed feed) throws InterruptedException {
    Active earlier = active;
    if (earlier != null) {
      end(earlier);
    }
    try {
      // Invariant 3: all that the last leader confirmed is in this node's queue, ahead of the
      // marker.
      long marker = election.nextPulse();
      while (!election.hasEchoed(marker) || engines.pool().isBusy()) {
        if (!feed.isOpen() || !election.isChosen()) {
          return Optional.empty();
        }
        long pulse = election.nextPulse();
        notices.sendConfirmed(election.pulseNotice(0));
        election.awaitEcho(pulse);
      }
      return takeOver(feed);
    } catch (DataAccessException e) {
      replicator.failed(e);
      onChange.run();
    } catch (IOException e) {
      LOG.warn(
          "Could not begin to lead; trying again. topic={} cause={}", topic.name(), Text.cause(e));
    }
    return Optional.empty();
  }

  private synchronized Optional<AckPolicy> takeOver(Feed feed)
      throws IOException, InterruptedException {
    Member member = replicator.joinAfresh();
    Deadline quiet = election.peers.quiet(System.nanoTime());
    long epoch = election.peers.nextEpoch(System.currentTimeMillis());
    replicator.resendLatest(epoch);
    if (!election.isChosen()) {
      return Optional.empty();
    }
    LeaderTenure tenure = new LeaderTenure(self, member, feed, notices, epoch, quiet);
    active = new Active(tenure, engines.start(tenure));
    onChange.run();
    LOG.info(
        "Leading as {} at {}, with epoch {}. topic={}",
        self.id(),
        election.choice.ip(),
        epoch,
        topic.name());
    return Optional.of(tenure.acks);
  }

  @Override
  public void stored(Feed feed, long group, @Nullable List<StoredMessage> stored) {
    Active current = active;
    if (current == null || current.tenure().feed != feed) {
      return;
    }
    if (stored == null) {
      current.engine().sweep();
    } else {
      current.engine().claim(Announcement.of(group, stored)).ifPresent(Engine.Share::offerOwned);
    }
  }

  /** Ends the tenure. A last pulse tells the others, which spares the next leader a wait. */
  synchronized void end(Active ended) throws InterruptedException {
    if (!ended.equals(active)) {
      return;
    }
    LeaderTenure tenure = ended.tenure();
    tenure.end();
    ended.engine().close();
    try {
      if (tenure.feed.isOpen()) {
        notices.sendLastOn(tenure.feed, election.pulseNotice(0));
      }
    } finally {
      tenure.feed.close();
      active = null;
      onChange.run();
    }
    LOG.info("No longer leading. topic={}", topic.name());
    replicator.forgetUnfinished();
  }

  void keep(Receipts receipts) {
    election.peers.leading(receipts.process(), receipts.epoch(), System.nanoTime());
    synchronized (this) {
      Active current = active;
      replicator.keep(receipts, current == null ? null : current.tenure());
    }
  }

  synchronized void probeLedger() {
    if (active == null) {
      replicator.probe();
    }
  }
}
