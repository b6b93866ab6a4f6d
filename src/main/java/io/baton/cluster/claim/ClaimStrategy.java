package io.baton.cluster.claim;

import io.baton.broker.NoticePublisher;
import io.baton.broker.Will;
import io.baton.call.HandlerHealth;
import io.baton.call.HandlerPool;
import io.baton.cluster.Engine;
import io.baton.cluster.EngineFactory;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.Strategy;
import io.baton.config.Topic;
import io.baton.ledger.Ledger;
import io.baton.ledger.Roster;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Member;
import io.baton.support.Deadline;
import io.baton.support.FatalErrors;
import io.baton.support.Loop;
import io.baton.support.Refusal;
import io.baton.support.Scheduler;
import io.baton.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Keeps this node a member of its topic: joins, renews the lease, and joins again if it is lost.
 */
public final class ClaimStrategy implements Strategy {
  private static final Logger LOG = LoggerFactory.getLogger(ClaimStrategy.class);

  /** Four renewals in a row can be late before the lanes pause. */
  private static final Duration RENEW_EVERY = Duration.ofMillis(200);

  /** The pace while a member is suspect, so that it is expelled as soon as its second is over. */
  private static final Duration RENEW_ON_ALERT = Duration.ofMillis(40);

  /** A tenure, and the engine that works under it. */
  record Active(ClaimTenure tenure, Engine engine, Relief relief) {}

  private final NodeIdentity self;
  private final Topic topic;
  private final Ledger ledger;
  private final EngineFactory engines;
  private final Will will;
  private final FatalErrors fatal;
  private final Loop loop;
  private final Takeover takeover;
  private final @Nullable SourceReader reader;
  private volatile @Nullable Active active;
  private volatile boolean reachable;
  private volatile boolean stopping;
  private Runnable onChange = () -> {};
  private long nudges;

  /** The lease of another process with this node's id, as it was last read. */
  private Roster.@Nullable Lease twin;

  public ClaimStrategy(
      NodeIdentity self,
      Topic topic,
      Ledger ledger,
      EngineFactory engines,
      Will will,
      Scheduler scheduler,
      FatalErrors fatal) {
    this.self = self;
    this.topic = topic;
    this.ledger = ledger;
    this.engines = engines;
    this.will = will;
    this.fatal = fatal;
    loop = scheduler.loop(topic.id("lease"), this::step);
    takeover = new Takeover(self, topic, ledger.roster(), scheduler, loop::wake);
    reader =
        topic.hasSourceQueue()
            ? new SourceReader(topic, ledger, self.lease(), () -> active, scheduler)
            : null;
  }

  /** Null unless the topic has a source queue. */
  public @Nullable SourceReader reader() {
    return reader;
  }

  public Parts parts(NoticePublisher notices) {
    Announcer announcer = new Announcer(ledger.id(), notices, () -> active, takeover, reader);
    return new Parts(this, announcer, announcer, new ClaimView(ledger, () -> active, loop::wake));
  }

  @Override
  public void start(Runnable onChange) {
    this.onChange = onChange;
    loop.start();
  }

  private Duration step() {
    boolean alert = false;
    Active current = active;
    try {
      alert = current == null ? join() : renew(current);
      reachable = true;
      ledger.outage().recovered(this);
    } catch (Fenced e) {
      LOG.warn("{}; joining again. topic={}", e.getMessage(), topic.name());
      endTenure();
    } catch (Refusal e) {
      fatal.refuse(e);
      return Loop.END;
    } catch (DataAccessException e) {
      reachable = false;
      takeover.databaseWasAway();
      if (current != null) {
        current.tenure().outage();
      }
      ledger.outage().failed(this, e);
    }
    return alert ? RENEW_ON_ALERT : RENEW_EVERY;
  }

  /** Returns whether the next step should come soon. */
  private boolean join() {
    List<Roster.Lease> leases = ledger.roster().roll().leases();
    Roster.Lease same = leases.stream().filter(takeover::hasMyId).findAny().orElse(null);
    if (same != null && same.process().equals(self.process())) {
      ledger.roster().leave(same.member()); // A tenure that ended, or a join whose answer was lost.
    } else if (same != null) {
      if (twin != null && twin.process().equals(same.process()) && twin.beats() != same.beats()) {
        throw self.taken(topic);
      }
      twin = same;
    }
    takeover.expelOverdue(leases);
    HandlerPool pool = engines.pool();
    if (same == null && !stopping && !pool.isBusy() && !pool.allHung()) { // Invariant 4.
      int transactions = topic.settings().transactional() ? topic.concurrency() : 0;
      ledger
          .roster()
          .join(self.id(), self.ip(), self.process(), transactions)
          .ifPresent(this::beginTenure);
    }
    return !pool.allHung();
  }

  private void beginTenure(Member member) {
    ClaimTenure tenure = new ClaimTenure(member, new Loans(ledger.handlers()));
    Engine engine = engines.start(tenure);
    active =
        new Active(
            tenure, engine, new Relief(topic, member, ledger.handlers(), engines.health(), engine));
    twin = null;
    onChange.run();
    LOG.info("Joined as {} at {}. topic={}", self.id(), self.ip(), topic.name());
  }

  /** Returns whether the next step should come soon. */
  private boolean renew(Active current) {
    ClaimTenure tenure = current.tenure();
    if (engines.pool().allHung() && !tenure.isLeaving()) {
      LOG.error("Every handler thread hangs; giving the batches up. topic={}", topic.name());
      handOver(current);
    }
    if (tenure.freshness.hasEnded()
        || (tenure.isLeaving() && !stopping && current.engine().batches() == 0)) {
      endTenure();
      return true;
    }
    long sentAt = System.nanoTime();
    HandlerHealth health = engines.health();
    ledger
        .roster()
        .renew(tenure.member(), will.number(), !tenure.isLeaving() && !health.isRelieved());
    tenure.freshness.proved(sentAt); // Invariant 3.
    Roster.Roll roll = ledger.roster().roll();
    boolean loanEnded = tenure.loans.see(roll.leases(), !health.isDown());
    if (tenure.see(roll)) {
      current.engine().rebalance();
    } else if (loanEnded) {
      current.engine().settleLoans();
    } else if (roll.nudges() != nudges) {
      current.engine().sweep();
    }
    nudges = roll.nudges();
    current.engine().storedUpTo(roll.group());
    current.relief().see(roll.leases());
    return takeover.expelOverdue(roll.leases());
  }

  private void handOver(Active current) {
    current.tenure().beginLeaving();
    current.engine().rebalance();
    loop.wake();
  }

  private void endTenure() {
    Active ended = active;
    active = null;
    if (ended != null) {
      ended.tenure().end();
      ended.engine().close();
    }
  }

  @Override
  public Optional<String> whyNotReady() {
    Active current = active;
    boolean held = current != null && current.tenure().isFresh();
    return engines
        .pool()
        .whyNotReady()
        .or(() -> held ? Optional.empty() : Optional.of("the lease is not held"));
  }

  @Override
  public boolean wantsIntake() {
    return reachable && !stopping && active != null;
  }

  @Override
  public void stop(Deadline deadline) throws InterruptedException {
    stopping = true;
    Active current = active;
    if (current != null) {
      handOver(current);
      current.engine().awaitHandOver(deadline);
    }
    loop.stop(Duration.ofSeconds(3));
    current = active;
    endTenure();
    try {
      if (current != null) {
        ledger.roster().leave(current.tenure().member());
      }
    } catch (DataAccessException e) {
      LOG.warn("Could not leave; the others take over when the lease runs out: {}", Text.cause(e));
    }
  }
}
