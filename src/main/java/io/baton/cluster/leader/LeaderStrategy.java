package io.baton.cluster.leader;

import io.baton.broker.NodeLinks;
import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.broker.QueueConsumer;
import io.baton.call.HandlerPool;
import io.baton.cluster.EngineFactory;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.NoticeListener;
import io.baton.cluster.Strategy;
import io.baton.config.Topic;
import io.baton.ledger.Ledger;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Drives pinned and lowest-ip. Four times a second it has the {@link Election} decide, sends a
 * pulse, and has the {@link Succession} end a tenure that is over.
 */
public final class LeaderStrategy implements Strategy, NoticeListener {
  private final NodeIdentity self;
  private final Ledger ledger;
  private final HandlerPool pool;
  private final NoticePublisher notices;
  private final QueueConsumer ownQueue;
  private final Replicator replicator;
  private final Election election;
  private final Succession succession;
  private final Loop loop;
  private final Loop reserve;
  private volatile boolean stopping;
  private volatile Runnable onChange = () -> {};
  private long nudges;
  private long pulseAtLastLook;

  public LeaderStrategy(
      NodeIdentity self,
      Topic topic,
      Ledger ledger,
      EngineFactory engines,
      NodeLinks links,
      LeaderChoice choice,
      Scheduler scheduler) {
    this.self = self;
    this.ledger = ledger;
    pool = engines.pool();
    notices = links.notices();
    ownQueue = links.ownQueue();
    replicator = new Replicator(self, ledger, notices);
    SharedPause pause = new SharedPause(ledger.commands(), notices);
    election = new Election(self, choice, pause, links.will(), this::isAble, this::isLeading);
    succession =
        new Succession(self, topic, election, replicator, engines, notices, this::tenureChanged);
    loop = scheduler.loop(topic.id("leader"), this::step);
    reserve = scheduler.loop(topic.id("pulse"), this::pulseIfOverdue);
  }

  public Parts parts(Topic topic) {
    return new Parts(
        this, succession, this, new LeaderView(self, topic, election, succession, loop::wake));
  }

  private boolean isAble() {
    return !stopping && !pool.allHung() && !replicator.isAway();
  }

  private boolean isLeading() {
    return succession.active() != null;
  }

  private void tenureChanged() {
    onChange.run();
    loop.wake();
  }

  @Override
  public void start(Runnable onChange) {
    this.onChange = onChange;
    election.listenAgain();
    loop.start();
    reserve.start();
  }

  /**
   * The leader's step waits for each pulse's confirm, which can be far behind a backlog of large
   * deliveries. The others must not take it for dead meanwhile.
   */
  private Duration pulseIfOverdue() {
    Succession.Active current = succession.active();
    if (current != null && election.nextPulse() == pulseAtLastLook) {
      notices.send(election.pulseNotice(current.tenure().epoch));
    }
    pulseAtLastLook = election.nextPulse();
    return Election.PULSE_EVERY.multipliedBy(3);
  }

  private Duration step() throws InterruptedException {
    if (!ownQueue.isConsuming()) {
      election.listenAgain();
    }
    if (election.decide()) {
      onChange.run();
    }
    Succession.Active current = succession.active();
    if (current != null) {
      lead(current);
      return current.tenure().isFresh() ? Election.PULSE_EVERY : Election.PULSE_EVERY.dividedBy(5);
    }
    notices.send(election.pulseNotice(0));
    if (replicator.isAway()) {
      succession.probeLedger();
    }
    return Election.PULSE_EVERY;
  }

  private void lead(Succession.Active current) throws InterruptedException {
    LeaderTenure tenure = current.tenure();
    if (!election.isChosen() && !tenure.isLeaving()) {
      tenure.beginLeaving();
      current.engine().rebalance();
    }
    if (tenure.setPaused(election.pause.isOn())) {
      current.engine().rebalance();
    }
    if (tenure.freshness.hasEnded()
        || !tenure.feed.isOpen()
        || (tenure.isLeaving() && current.engine().batches() == 0)) {
      succession.end(current);
    } else if (tenure.prove(election.pulseNotice(tenure.epoch))) {
      try {
        long now = ledger.recentRoll().nudges();
        if (now != nudges) {
          nudges = now;
          current.engine().sweep();
        }
      } catch (DataAccessException e) {
        tenure.end(); // Another node may have a ledger that works.
        replicator.failed(e);
        loop.wake();
      }
    }
  }

  @Override
  public void hear(Notice notice) {
    election.choice.hear(notice);
    election.pause.hear(notice);
    if (notice.type().equals(Pulse.TYPE) && election.hear(Pulse.of(notice))) {
      // Waking for every pulse would never end, since each step sends a pulse of its own.
      loop.wake();
    } else if (notice.type().equals(Receipts.TYPE)
        && !notice.text("process").equals(self.process())) {
      succession.keep(Receipts.of(notice));
    }
  }

  @Override
  public boolean mustNotLose(Notice notice) {
    return notice.type().equals(Receipts.TYPE);
  }

  @Override
  public void willFired(String process, long number) {
    election.peers.willFired(process, number);
    loop.wake();
  }

  @Override
  public Optional<String> whyNotReady() {
    return pool.whyNotReady().or(notices::alarm).or(this::whyNotInformed);
  }

  private Optional<String> whyNotInformed() {
    if (replicator.isAway()) {
      return Optional.of("the ledger is unavailable");
    }
    if (!election.isInformed()) {
      return Optional.of("finding out who leads");
    }
    return election.isChosen() && !isLeading() && election.otherLeader().isPresent()
        ? Optional.of("waiting for the leader to hand over")
        : Optional.empty();
  }

  @Override
  public boolean wantsIntake() {
    return election.wantsIntake();
  }

  @Override
  public void drain(Deadline deadline) throws InterruptedException {
    stopping = true;
    loop.wake();
    // During an alarm no receipt goes out, so no hand-over could end.
    while (wantsIntake() && !deadline.passed() && notices.alarm().isEmpty()) {
      Thread.sleep(10);
    }
  }

  @Override
  public void stop(Deadline deadline) throws InterruptedException {
    stopping = true;
    reserve.stop(Duration.ZERO);
    loop.stop(Duration.ofSeconds(3));
    election.withdraw();
    Succession.Active current = succession.active();
    if (current != null) {
      succession.end(current);
    }
    replicator.forgetUnfinished(); // The storer may have added messages since the tenure ended.
    try {
      notices.sendConfirmed(election.pulseNotice(0));
    } catch (IOException e) {
      LoggerFactory.getLogger(LeaderStrategy.class).debug("The others will notice the silence", e);
    }
  }
}
