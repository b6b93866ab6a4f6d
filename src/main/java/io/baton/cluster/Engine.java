package io.baton.cluster;

import io.baton.call.FailureRecorder;
import io.baton.call.FinishRecorder;
import io.baton.call.HandlerInvoker;
import io.baton.call.HandlerPool;
import io.baton.call.OutageGate;
import io.baton.config.Topic;
import io.baton.lane.Announcement;
import io.baton.lane.ClaimManager;
import io.baton.lane.Lane;
import io.baton.lane.LaneLoader;
import io.baton.lane.Lanes;
import io.baton.lane.Tenure;
import io.baton.lane.TenureEnded;
import io.baton.lane.TenureRetryPolicy;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Problems;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of one tenure, and the loops that serve them. Every strategy drives the same engine.
 */
public final class Engine implements AutoCloseable {
  /** Claiming 2,000 new batches can take half a second, in which no announcement is read. */
  private static final Duration SLOWEST_ANNOUNCEMENT = Duration.ofSeconds(1);

  private final Tenure tenure;
  private final HandlerPool pool;
  private final Scheduler scheduler;
  private final Lanes lanes;
  private final ClaimManager claims;
  private final LaneLoader loader;
  private final HandlerInvoker invoker;
  private final OutageGate outage;
  private final Loop outageLoop;
  private final Loop claimLoop;

  /** By batch, its resting lane's timer. One that is years ahead must not outlast its lane. */
  private final Map<String, Future<?>> timers = new ConcurrentHashMap<>();

  private final List<Loop> loops = new ArrayList<>();

  /** Every group up to this one has been announced to this node, or swept for. */
  private long covered;

  /** Until this time, a missing announcement may only be slow, and causes no sweep. */
  private Deadline announcementDue = Deadline.now();

  private long storedAtLastLook;

  Engine(EngineFactory factory, Tenure tenure) {
    this.tenure = tenure;
    pool = factory.pool();
    scheduler = factory.scheduler;
    Ledger ledger = factory.ledger;
    Topic topic = factory.handler.topic();
    LedgerRetry retry = new LedgerRetry(ledger, new TenureRetryPolicy(tenure));
    lanes = new Lanes(tenure, factory.memory, topic.perRound(), new LaneNeeds());
    claims = new ClaimManager(tenure, ledger, retry, lanes, factory.linger, this::wakeClaims);
    loader = new LaneLoader(ledger.backlog(), retry, lanes, named(topic.id("loader")));
    var finishes =
        new FinishRecorder(tenure, ledger, retry, lanes, factory.dead, named(topic.id("finisher")));
    var failures =
        new FailureRecorder(
            tenure, factory.handler, ledger, retry, lanes, named(topic.id("failures")));
    outage = new OutageGate(factory.handler, lanes, this::wakeOutageGate);
    outageLoop = named(topic.id("probes")).apply(outage);
    invoker =
        new HandlerInvoker(
            tenure, factory.handler, ledger, retry, lanes, finishes, failures, outage);
    claimLoop = named(topic.id("claims")).apply(claims::step);
  }

  /** Makes loops that start and stop with this engine. */
  private Function<Loop.Step, Loop> named(String name) {
    return step -> {
      Loop loop = scheduler.loop(name, untilTenureEnds(step));
      loops.add(loop);
      return loop;
    };
  }

  private static Loop.Step untilTenureEnds(Loop.Step step) {
    return () -> {
      try {
        return step.run();
      } catch (TenureEnded e) {
        return Loop.END;
      }
    };
  }

  private void wakeClaims() {
    claimLoop.wake();
  }

  private void wakeOutageGate() {
    outageLoop.wake();
  }

  void start() {
    outage.start();
    loops.forEach(Loop::start);
  }

  /** This node's share of one announced group. Ownership is decided once, when it is made. */
  public final class Share {
    private final long group;
    private final List<Announcement.Slice> slices;
    private final Set<String> notOwned;
    private final boolean latest;

    private Share(Announcement announcement, Set<String> notOwned, boolean latest) {
      group = announcement.group();
      slices = announcement.slices();
      this.notOwned = notOwned;
      this.latest = latest;
    }

    /** All of the group's batches, whoever owns them. */
    List<Announcement.Slice> slices() {
      return slices;
    }

    boolean owns(Announcement.Slice slice) {
      return !notOwned.contains(slice.batch());
    }

    /** Hands the messages to their lane. If that has closed meanwhile, a sweep finds them. */
    void offer(Announcement.Slice slice) {
      if (!lanes.offer(slice, latest)) {
        claims.lookForBatches(group);
      }
    }

    public void offerOwned() {
      slices.stream().filter(this::owns).forEach(this::offer);
    }
  }

  /** Claims what this node should own of an announced group. Empty if the tenure has ended. */
  public Optional<Share> claim(Announcement announcement) {
    boolean latest = cover(announcement.group());
    List<String> batches = announcement.slices().stream().map(Announcement.Slice::batch).toList();
    try {
      Set<String> settled = claims.claimAnnounced(batches);
      Set<String> notOwned = new HashSet<>(lanes.missing(batches));
      if (notOwned.stream().anyMatch(batch -> !settled.contains(batch) && tenure.wants(batch, 0))) {
        // This node should own one of them, but had no room, or another node still owns it.
        claims.lookForBatches(announcement.group());
      }
      return Optional.of(new Share(announcement, notOwned, latest));
    } catch (TenureEnded | InterruptedException e) {
      return Optional.empty();
    }
  }

  /** Sweeps if an earlier announcement is missing. Returns whether this group is the latest. */
  private synchronized boolean cover(long group) {
    if (group > covered + 1) {
      sweep();
    }
    announcementDue = Deadline.in(SLOWEST_ANNOUNCEMENT);
    boolean latest = group > covered;
    covered = Math.max(covered, group);
    return latest;
  }

  /** Is told the ledger's last group now and then, and sweeps if that is never announced. */
  public synchronized void storedUpTo(long group) {
    if (storedAtLastLook > covered && announcementDue.passed()) {
      covered = group;
      sweep();
    }
    storedAtLastLook = group;
  }

  /** Looks for work in the ledger, which has changed in a way that no announcement tells. */
  public void sweep() {
    claims.sweep(false);
  }

  /** Takes up this batch at once, if it is free and the tenure wants it. */
  public void lookFor(String batch) {
    claims.lookFor(batch);
  }

  public OutageGate outage() {
    return outage;
  }

  /** Whether a message waits in one of its batches. */
  public boolean hasWork() {
    return lanes.occupied() > 0;
  }

  /** Hands over and takes up batches, after the tenure has changed which ones it wants. */
  public void rebalance() {
    lanes.rebalance();
    claims.sweep(true);
  }

  /** The same when only a lent batch has to move, which does not call for a sweep at once. */
  public void settleLoans() {
    lanes.rebalance();
    sweep();
  }

  /** After a {@link #rebalance} at which the tenure wanted nothing: waits for the running calls. */
  public void awaitHandOver(Deadline deadline) throws InterruptedException {
    lanes.awaitEmpty(deadline);
  }

  /** How many batches this node owns. */
  public int batches() {
    return lanes.size();
  }

  /** How many of them have been retrying one message for as long as makes a stall. */
  public long failingBatches() {
    return lanes.failingFor(Problems.STALL);
  }

  /** Stops at once. Whatever was not recorded comes again. */
  @Override
  public void close() {
    lanes.drop();
    timers.values().forEach(timer -> timer.cancel(false));
    loops.forEach(loop -> loop.stop(Duration.ZERO));
    pool.interruptAll();
    loops.forEach(loop -> loop.stopAfterRun(Duration.ofSeconds(1)));
  }

  private final class LaneNeeds implements Lanes.Needs {
    @Override
    public void run(Lane lane) {
      invoker.submit(lane);
    }

    @Override
    public void load(Lane lane) {
      loader.add(lane);
    }

    @Override
    public void wake(Lane lane, Duration after) {
      cancel(timers.put(lane.batch(), scheduler.schedule(() -> lanes.wake(lane), after)));
    }

    @Override
    public void release(String batch, Lanes.Left left) {
      cancel(timers.remove(batch));
      claims.release(batch, left);
    }

    private static void cancel(@Nullable Future<?> timer) {
      if (timer != null) {
        timer.cancel(false);
      }
    }
  }
}
