package io.baton.ownership;

import io.baton.broker.Delivery;
import io.baton.broker.Herald;
import io.baton.broker.Notice;
import io.baton.broker.Will;
import io.baton.intake.Storer;
import io.baton.lane.Announcement;
import io.baton.lane.Plant;
import io.baton.lane.Work;
import io.baton.ledger.Fenced;
import io.baton.ledger.Member;
import io.baton.ledger.Orders;
import io.baton.ledger.Roster;
import io.baton.ledger.Roster.Lease;
import io.baton.ledger.Stored;
import io.baton.support.Bell;
import io.baton.support.Deadline;
import io.baton.support.Refusal;
import io.baton.support.Text;
import io.baton.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Batches are claimed in a shared ledger. Keeps this node's lease, and watches the others'. */
public final class ClaimStrategy implements Strategy {
  private static final Logger LOG = LoggerFactory.getLogger(ClaimStrategy.class);

  /** Four renewals in a row can be late before the lanes pause. */
  private static final long RENEW_MILLIS = 200;

  /** While a member is suspect, so that the takeover follows its second of grace closely. */
  private static final long ALERT_MILLIS = 40;

  private final Self self;
  private final Plant plant;
  private final Roster roster;
  private final Will will;
  private final Herald herald;
  private final Consumer<Refusal> onRefusal;
  private final Silence silence;
  private final OwnAnnouncements own = new OwnAnnouncements();
  private final Bell bell = new Bell();
  private final AtomicBoolean expelling = new AtomicBoolean();

  private record Stay(Membership membership, Work work) {}

  private volatile @Nullable Stay stay;
  private volatile boolean reachable;
  private volatile boolean stopping;
  private @Nullable Thread thread;
  private Runnable onChange = () -> {};
  private long nudges;
  private @Nullable Lease twin;

  public ClaimStrategy(
      Self self, Plant plant, Will will, Herald herald, Consumer<Refusal> onRefusal) {
    this.self = self;
    this.plant = plant;
    this.roster = plant.ledger().roster();
    this.will = will;
    this.herald = herald;
    this.onRefusal = onRefusal;
    this.silence = new Silence(self.lease());
  }

  @Override
  public void start(Runnable onChange) {
    this.onChange = onChange;
    thread = Threads.start(plant.topic().id("lease"), this::run);
  }

  private void run() throws InterruptedException {
    while (!Thread.currentThread().isInterrupted()) {
      boolean alert = false;
      Stay current = stay;
      try {
        alert = current == null ? join() : renew(current);
        reachable = true;
        plant.database().recovered(this);
      } catch (Fenced e) {
        LOG.warn("{}; joining again. topic={}", e.getMessage(), plant.topic().name());
        drop();
      } catch (Refusal e) {
        onRefusal.accept(e);
        return;
      } catch (DataAccessException | TransactionException e) {
        reachable = false;
        silence.outage();
        if (current != null) {
          current.membership().outage();
        }
        plant.database().failed(this, e);
      }
      bell.await(alert ? ALERT_MILLIS : RENEW_MILLIS);
    }
  }

  private boolean join() {
    List<Lease> leases = roster.roll().leases();
    Lease same = leases.stream().filter(this::hasMyId).findAny().orElse(null);
    if (same != null && same.process().equals(self.process())) {
      roster.leave(same.member()); // A stay that ended, or a join whose answer was lost.
    } else if (same != null) {
      if (twin != null && twin.process().equals(same.process()) && twin.beats() != same.beats()) {
        throw self.taken(plant.topic());
      }
      twin = same;
    }
    judge(leases);
    // A call from the last stay must not overlap one for the same batch in the next.
    if (same == null && !stopping && !plant.calls().isBusy() && !plant.calls().allHung()) {
      roster.join(self.id(), self.ip(), self.process()).ifPresent(this::begin);
    }
    return !plant.calls().allHung();
  }

  private boolean hasMyId(Lease lease) {
    return lease.member().nodeId().equals(self.id());
  }

  private void begin(Member member) {
    Membership membership = new Membership(member);
    stay = new Stay(membership, new Work(plant, membership));
    twin = null;
    onChange.run();
    LOG.info("Joined as {} at {}. topic={}", self.id(), self.ip(), plant.topic().name());
  }

  private boolean renew(Stay current) {
    Membership membership = current.membership();
    if (plant.calls().allHung() && !membership.isLeaving()) {
      LOG.error(
          "Every handler thread hangs; giving the batches up. topic={}", plant.topic().name());
      handOver(current);
    }
    if (membership.freshness.hasEnded()
        || (membership.isLeaving() && !stopping && current.work().batches() == 0)) {
      drop();
      return true;
    }
    long sentAt = System.nanoTime();
    roster.renew(membership.member(), will.number(), !membership.isLeaving());
    membership.freshness.proved(sentAt);
    Roster.Roll roll = roster.roll();
    if (membership.see(roll)) {
      current.work().rebalance();
    } else if (roll.nudges() != nudges) {
      current.work().sweep();
    }
    nudges = roll.nudges();
    current.work().storedUpTo(roll.group());
    return judge(roll.leases());
  }

  /** Expels the members that are overdue, and returns whether one soon may be. */
  private boolean judge(List<Lease> all) {
    List<Lease> others =
        all.stream().filter(lease -> !lease.process().equals(self.process())).toList();
    List<Lease> overdue = silence.overdue(others, System.nanoTime(), this::hasMyId);
    // On a thread of its own: it may have to wait for the silent member's locks.
    if (!overdue.isEmpty() && expelling.compareAndSet(false, true)) {
      Threads.start(plant.topic().id("expel"), () -> expel(overdue));
    }
    return others.stream().anyMatch(silence::isSuspect);
  }

  private void expel(List<Lease> overdue) {
    try {
      for (Lease lease : overdue) {
        roster.endSessions(lease);
        if (roster.expelIfSilent(lease)) {
          LOG.warn(
              "Node {} is silent; its batches move on. topic={}",
              lease.member().nodeId(),
              plant.topic().name());
        }
      }
    } catch (DataAccessException | TransactionException e) {
      LOG.debug("Could not expel a member; trying again", e);
    } finally {
      expelling.set(false);
      bell.ring();
    }
  }

  private void handOver(Stay current) {
    current.membership().beginLeaving();
    current.work().rebalance();
    bell.ring();
  }

  private void drop() {
    Stay ended = stay;
    stay = null;
    if (ended != null) {
      ended.membership().end();
      ended.work().close();
    }
  }

  @Override
  public Optional<String> hindrance() {
    Stay current = stay;
    Optional<String> hung = plant.calls().hindrance();
    if (hung.isPresent()) {
      return hung;
    }
    return current != null && current.membership().isFresh()
        ? Optional.empty()
        : Optional.of("the lease is not held");
  }

  @Override
  public boolean wantsIntake() {
    return reachable && !stopping && stay != null;
  }

  @Override
  public int prefetch() {
    // The broker counts no unacknowledged message against the intake's limits.
    return (int) Math.max(1, Math.min(Storer.PREFETCH, plant.topic().maxBacklog() / 4));
  }

  @Override
  public @Nullable Work work() {
    Stay current = stay;
    return current == null ? null : current.work();
  }

  @Override
  public void committed(long group, @Nullable List<Stored> stored, List<Outcome> outcomes) {
    if (group != 0 && stored != null) {
      Announcement announcement = Announcement.of(group, stored);
      Stay current = stay;
      if (current != null && own.keep(announcement)) {
        announcement = announcement.withoutPayloads(batch -> current.membership().wants(batch, 0));
      }
      herald.send(
          new Notice(
              Announcement.TYPE,
              Map.of(Agreement.LEDGER, plant.ledger().id()),
              announcement.pack()));
    }
    Delivery last = outcomes.get(outcomes.size() - 1).delivery();
    last.feed().acknowledge(last.tag(), true);
  }

  @Override
  public Announcement open(Notice announcement) {
    return own.open(announcement.body());
  }

  @Override
  public int batches() {
    Work work = work();
    return work == null ? 0 : work.batches();
  }

  @Override
  public List<Presence> nodes() {
    Map<Long, Long> claims = plant.ledger().reports().claims();
    return roster.leases().stream()
        .map(
            lease ->
                new Presence(
                    lease.member().nodeId(),
                    lease.member().nodeIp(),
                    lease.accepting() ? Presence.Role.WORKING : Presence.Role.LEAVING,
                    claims.getOrDefault(lease.member().id(), 0L),
                    Math.max(0, lease.ageMillis())))
        .toList();
  }

  @Override
  public void pause(boolean on) {
    plant.ledger().orders().keep(new Orders.Pause(on, 0));
    bell.ring();
  }

  @Override
  public void failOver(Notice fired) {
    silence.willFired(fired.text(Will.PROCESS), fired.number(Will.NUMBER));
    bell.ring();
  }

  @Override
  public void stop(Deadline deadline) throws InterruptedException {
    stopping = true;
    Stay current = stay;
    if (current != null) {
      handOver(current);
      current.work().awaitHandOver(deadline);
    }
    if (thread != null) {
      thread.interrupt();
      Threads.join(thread, Duration.ofSeconds(3));
    }
    current = stay;
    drop();
    try {
      if (current != null) {
        roster.leave(current.membership().member());
      }
    } catch (DataAccessException | TransactionException e) {
      LOG.warn("Could not leave; the others take over when the lease runs out: {}", Text.cause(e));
    }
  }
}
