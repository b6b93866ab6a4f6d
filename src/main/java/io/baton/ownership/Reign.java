package io.baton.ownership;

import io.baton.broker.Feed;
import io.baton.broker.Herald;
import io.baton.broker.Notice;
import io.baton.intake.Settlement;
import io.baton.lane.Tenure;
import io.baton.ledger.Member;
import io.baton.ledger.Payload;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.State;
import io.baton.ledger.Stored;
import io.baton.support.Deadline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A tenure under pinned and lowest-ip: one feed of the intake, from its first delivery to its end.
 */
final class Reign implements Tenure {
  final Freshness freshness = new Freshness();
  final Feed feed;
  final long epoch;

  /** A delivery that is acknowledged when all that was stored from it is finished. */
  private static final class Held {
    final long tag;
    int unfinished;

    Held(long tag, int unfinished) {
      this.tag = tag;
      this.unfinished = unfinished;
    }
  }

  private record Waiting(Held delivery, int digest) {}

  private final Self self;
  private final Member member;
  private final Herald herald;
  private final Deadline quiet;
  private final Acknowledgements acknowledgements;
  private final Map<String, Waiting> waiting = new HashMap<>();
  private volatile boolean leaving;
  private volatile boolean paused;

  /**
   * @param quiet until then, an earlier leader may still start a message
   */
  Reign(Self self, Member member, Feed feed, Herald herald, long epoch, Deadline quiet) {
    this.self = self;
    this.member = member;
    this.feed = feed;
    this.herald = herald;
    this.epoch = epoch;
    this.quiet = quiet;
    acknowledgements = new Acknowledgements(feed::acknowledge);
  }

  /** Acknowledges what stored nothing, and holds the rest. */
  void hold(List<Settlement.Outcome> outcomes) {
    List<Long> settled = new ArrayList<>();
    synchronized (this) {
      for (Settlement.Outcome outcome : outcomes) {
        Held held = new Held(outcome.delivery().tag(), outcome.arrivals().size());
        acknowledgements.expect(held.tag);
        outcome
            .arrivals()
            .forEach(
                arrival ->
                    waiting.put(
                        arrival.ids().msgId(),
                        new Waiting(held, Payload.digest(arrival.payload().body()))));
        if (outcome.arrivals().isEmpty()) {
          settled.add(held.tag);
        }
      }
      notifyAll();
    }
    acknowledgements.settle(settled);
  }

  synchronized int held() {
    return waiting.size();
  }

  /** The receipts reach every node before the broker forgets the messages. */
  @Override
  public boolean finished(List<Stored> messages, State state) throws InterruptedException {
    List<Receipt> receipts = new ArrayList<>();
    List<Held> deliveries = new ArrayList<>();
    synchronized (this) {
      for (Stored message : messages) {
        Waiting entry;
        while ((entry = waiting.remove(message.msgId())) == null) { // A sweep outran the storer.
          if (!feed.isOpen()) {
            return false;
          }
          wait(100);
        }
        receipts.add(
            new Receipt(
                message.msgId(), message.batch(), message.position(), entry.digest(), state));
        deliveries.add(entry.delivery());
      }
    }
    if (!prove(new Receipts(self.id(), self.ip(), self.process(), epoch, receipts).notice())) {
      return false;
    }
    List<Long> tags = new ArrayList<>();
    synchronized (this) {
      for (Held delivery : deliveries) {
        if (--delivery.unfinished == 0) {
          tags.add(delivery.tag);
        }
      }
    }
    acknowledgements.settle(tags);
    return true;
  }

  /** Sends a notice on the consuming channel. Its confirm makes the tenure fresh. */
  boolean prove(Notice notice) throws InterruptedException {
    long sentAt = System.nanoTime();
    if (!herald.sendOn(feed, notice)) {
      end();
      return false;
    }
    if (quiet.passed()) {
      freshness.proved(sentAt);
    }
    return true;
  }

  /** Returns whether that is a change. */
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

  /** An outage ends the reign, and its attempts with it. */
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
