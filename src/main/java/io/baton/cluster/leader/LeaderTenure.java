package io.baton.cluster.leader;

import io.baton.broker.Feed;
import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.cluster.Freshness;
import io.baton.cluster.NodeIdentity;
import io.baton.intake.AckOnFinish;
import io.baton.lane.Tenure;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.model.Member;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.StoredMessage;
import io.baton.support.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * A tenure under pinned and lowest-ip: one feed of the intake, from its first delivery to its end.
 */
final class LeaderTenure implements Tenure {
  final Freshness freshness = new Freshness();
  final Feed feed;
  final long epoch;

  final AckOnFinish acks;

  private final NodeIdentity self;
  private final Member member;
  private final NoticePublisher notices;
  private final Deadline quiet;

  private volatile boolean leaving;
  private volatile boolean paused;

  /**
   * @param quiet until then, an earlier leader may still start a message
   */
  LeaderTenure(
      NodeIdentity self,
      Member member,
      Feed feed,
      NoticePublisher notices,
      long epoch,
      Deadline quiet) {
    this.self = self;
    this.member = member;
    this.feed = feed;
    this.notices = notices;
    this.epoch = epoch;
    this.quiet = quiet;
    acks = new AckOnFinish(feed);
  }

  /** The receipts reach every node before the broker forgets the messages (invariant 2). */
  @Override
  public boolean finished(List<StoredMessage> messages, MessageState state)
      throws InterruptedException {
    List<Receipt> receipts = new ArrayList<>();
    List<AckOnFinish.Held> deliveries = new ArrayList<>();
    for (StoredMessage message : messages) {
      AckOnFinish.Held held = acks.take(message.msgId());
      if (held == null) {
        return false;
      }
      receipts.add(
          new Receipt(message.msgId(), message.batch(), message.position(), held.digest(), state));
      deliveries.add(held);
    }
    if (!prove(new Receipts(self.id(), self.ip(), self.process(), epoch, receipts).notice())) {
      return false;
    }
    acks.acknowledge(deliveries);
    return true;
  }

  /** Sends a notice on the consuming channel. Its confirm makes the tenure fresh (invariant 4). */
  boolean prove(Notice notice) throws InterruptedException {
    long sentAt = System.nanoTime();
    if (!notices.sendOn(feed, notice)) {
      end();
      return false;
    }
    if (quiet.passed()) {
      freshness.proved(sentAt);
    }
    return true;
  }

  /** Returns whether the value has changed. */
  boolean setPaused(boolean now) {
    boolean before = paused;
    paused = now;
    return now != before;
  }

  void beginLeaving() {
    leaving = true;
  }

  boolean isLeaving() {
    return leaving;
  }

  @Override
  public Member member() {
    return member;
  }

  @Override
  public boolean isFresh() {
    return freshness.isFresh() && feed.isOpen();
  }

  @Override
  public boolean awaitFresh() throws InterruptedException {
    return freshness.await() && feed.isOpen();
  }

  /** An outage ends this tenure, and the next one counts attempts afresh. */
  @Override
  public long outages() {
    return 0;
  }

  @Override
  public boolean wants(String batch, long avoid) {
    return !leaving && !paused;
  }

  @Override
  public boolean hasPeer() {
    return false;
  }

  @Override
  public OptionalLong epoch() {
    return OptionalLong.of(epoch);
  }

  @Override
  public void end() {
    freshness.end();
  }
}
