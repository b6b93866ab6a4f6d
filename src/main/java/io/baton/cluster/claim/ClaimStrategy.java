package io.baton.cluster.claim;

import io.baton.broker.NoticePublisher;
import io.baton.broker.Will;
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
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Keeps this node a member of its topic. The {@link LeaseKeeper} renews its lease and has it act on
 * each roll. What can take long, which is joining and ending a tenure, runs in a loop of its own.
 */
public final class ClaimStrategy implements Strategy {
  private static final Logger LOG = LoggerFactory.getLogger(ClaimStrategy.class);

  /** A tenure, and the engine that works under it. */
  record Active(ClaimTenure tenure, Engine engine, Relief relief) {}

  /** What a member's lease says. */
  private record Terms(Member member, long will, boolean accepting) {}

  private final NodeIdentity self;
  private final Topic topic;
  private final Ledger ledger;
  private final EngineFactory engines;
  private final Will will;
  private final LeaseKeeper keeper;
  private final FatalErrors fatal;
  private final Loop loop;
  private final Takeover takeover;
  private final @Nullable SourceReader reader;

  /** The latest leases that were read while this node was no member. */
  private final AtomicReference<@Nullable List<Roster.Lease>> beforeJoining =
      new AtomicReference<>();

  private volatile @Nullable Active active;
  private volatile boolean reachable;
  private volatile boolean stopping;
  private Runnable onChange = () -> {};
  private @Nullable Terms told;
  private long nudges;

  /** The lease of another process with this node's id, as it was last read. */
  private Roster.@Nullable Lease twin;

  public ClaimStrategy(
      NodeIdentity self,
      Ledger ledger,
      EngineFactory engines,
      Will will,
      LeaseKeeper keeper,
      Scheduler scheduler,
      FatalErrors fatal) {
    this.self = self;
    this.topic = engines.topic();
    this.ledger = ledger;
    this.engines = engines;
    this.will = will;
    this.keeper = keeper;
    this.fatal = fatal;
    loop = scheduler.loop(topic.id("member"), this::step);
    takeover = new Takeover(self, topic, ledger.roster(), scheduler, keeper::readNow);
    reader =
        topic.hasSourceQueue()
            ? new SourceReader(topic, ledger, self.lease(), () -> active, scheduler)
            : null;
  }

  /** Null unless the topic has a source queue. */
  public @Nullable SourceReader reader() {
    return reader;
  }

  Ledger ledger() {
    return ledger;
  }

  public Parts parts(NoticePublisher notices) {
    Announcer announcer = new Announcer(ledger.id(), notices, () -> active, takeover, reader);
    return new Parts(
        this, announcer, announcer, new ClaimView(ledger, () -> active, keeper::readNow));
  }

  @Override
  public void start(Runnable onChange) {
    this.onChange = onChange;
    loop.start();
    keeper.add(this);
  }

  /** The tenure whose lease is to be renewed. */
  Optional<Active> toRenew() {
    Active current = active;
    if (current == null) {
      return Optional.empty();
    }
    ClaimTenure tenure = current.tenure();
    if (engines.pool().allHung() && !tenure.isLeaving()) {
      LOG.error("Every handler thread hangs; giving the batches up. topic={}", topic.name());
      handOver(current);
    }
    if (tenure.isLeaving() && !stopping && current.engine().batches() == 0) {
      tenure.end();
    }
    return tenure.freshness.hasEnded() ? Optional.empty() : Optional.of(current);
  }

  /** Brings what the lease says up to date, which as a rule it is. */
  void tell(ClaimTenure tenure) {
    boolean accepting = !tenure.isLeaving() && !engines.health().isRelieved();
    Terms terms = new Terms(tenure.member(), will.number(), accepting);
    if (!terms.equals(told)) {
      told = null; // If the answer is lost, the lease may say either.
      ledger.roster().tell(terms.member(), terms.will(), terms.accepting());
      told = terms;
    }
  }

  /**
   * Acts on a roll, and returns whether the next one should come soon.
   *
   * @param renewed the tenure whose renewal was sent at that time, before the roll was read
   */
  boolean see(Roster.Roll roll, @Nullable Active renewed, long sentAt) {
    reachable = true;
    boolean member = renewed != null && roll.has(renewed.tenure().member().id());
    if (renewed != null && member) {
      renewed.tenure().freshness.proved(sentAt); // Invariant 3.
      follow(roll, renewed);
    } else {
      if (renewed != null && !stopping) {
        LOG.warn("{}; joining again. topic={}", Fenced.expelled().getMessage(), topic.name());
        renewed.tenure().end();
      }
      beforeJoining.set(roll.leases());
      loop.wake();
    }
    return takeover.expelOverdue(roll.leases()) || (!member && !engines.pool().allHung());
  }

  private void follow(Roster.Roll roll, Active current) {
    ClaimTenure tenure = current.tenure();
    boolean loanEnded = tenure.loans.see(roll.leases(), !engines.health().isDown());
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
  }

  void databaseIsAway() {
    reachable = false;
    takeover.databaseWasAway();
    Active current = active;
    if (current != null) {
      current.tenure().outage();
    }
  }

  private Duration step() {
    List<Roster.Lease> leases = beforeJoining.getAndSet(null);
    Active current = active;
    if (current != null && current.tenure().freshness.hasEnded()) {
      endTenure();
    } else if (current == null && leases != null) {
      try {
        join(leases);
        ledger.outage().recovered(this);
      } catch (Refusal e) {
        keeper.remove(this);
        fatal.refuse(e);
        return Loop.END;
      } catch (DataAccessException e) {
        ledger.outage().failed(this, e);
      }
    }
    return Loop.UNTIL_WOKEN;
  }

  private void join(List<Roster.Lease> leases) {
    Roster.Lease same = leases.stream().filter(takeover::hasMyId).findAny().orElse(null);
    if (same != null && same.process().equals(self.process())) {
      ledger.roster().leave(same.member()); // A tenure that ended, or a join whose answer was lost.
    } else if (same != null) {
      if (twin != null && twin.process().equals(same.process()) && twin.beats() != same.beats()) {
        throw self.taken(topic);
      }
      twin = same;
    }
    HandlerPool pool = engines.pool();
    if (same == null && !stopping && !pool.isBusy() && !pool.allHung()) { // Invariant 4.
      int transactions = topic.settings().transactional() ? topic.concurrency() : 0;
      ledger
          .roster()
          .join(self.id(), self.ip(), self.process(), transactions)
          .ifPresent(this::beginTenure);
    }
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

  private void handOver(Active current) {
    current.tenure().beginLeaving();
    current.engine().rebalance();
    keeper.readNow();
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
    keeper.remove(this);
    loop.stop(Duration.ofSeconds(3));
    ledger.outage().recovered(this);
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
