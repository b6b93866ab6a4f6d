package io.baton.lane;

import io.baton.support.Deadline;
import io.baton.support.Threads;
import io.baton.topic.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The engine for one tenure: its lanes and the threads that serve them. */
public final class Work implements AutoCloseable {
  private final Tenure tenure;
  private final Plant plant;
  private final Lanes lanes;
  private final Keeper keeper;
  private final Loader loader;
  private final Courier courier;
  private final List<Thread> threads;

  /** Every group up to this one has been announced to this node, or swept for. */
  private long covered;

  /**
   * Until then, announcements may only be slow. One of 2,000 new batches can take half a second.
   */
  private Deadline dispatching = Deadline.now();

  private long storedAtLastLook;

  /** Whether every later group is still to be announced, or swept for. */
  private volatile boolean latest;

  /** Of the announcement in hand, the batches that a sweep has finished. They call for no other. */
  private volatile Set<String> drained = Set.of();

  public Work(Plant plant, Tenure tenure) {
    this.tenure = tenure;
    this.plant = plant;
    Persistence persistence = new Persistence(tenure, plant.database());
    lanes = new Lanes(tenure, plant.memory(), new Wiring());
    keeper = new Keeper(tenure, plant, persistence, lanes);
    loader = new Loader(plant, persistence, lanes);
    Finisher finisher = new Finisher(tenure, plant, persistence, lanes);
    courier = new Courier(tenure, plant, persistence, lanes, finisher);
    Topic topic = plant.topic();
    threads =
        List.of(
            Threads.start(topic.id("loader"), loader::run),
            Threads.start(topic.id("finisher"), finisher::run),
            Threads.start(topic.id("keeper"), keeper::run));
  }

  /** Claims what this node should own of an announced group. False if the tenure has ended. */
  public boolean claim(Announcement announcement) {
    synchronized (this) {
      if (announcement.group() > covered + 1) {
        keeper.sweep(false);
      }
      dispatching = Deadline.in(Duration.ofSeconds(1));
      latest = announcement.group() > covered;
      covered = Math.max(covered, announcement.group());
    }
    try {
      drained =
          keeper.claimAnnounced(
              announcement.slices().stream().map(Announcement.Slice::batch).toList());
      return true;
    } catch (InterruptedException e) {
      return false;
    }
  }

  /** Takes a group that this node has stored itself, with no notice between. */
  public void take(Announcement announcement) {
    if (claim(announcement)) {
      announcement.slices().forEach(this::offer);
    }
  }

  public boolean owns(String batch) {
    return lanes.has(batch) || missed(batch);
  }

  public void offer(Announcement.Slice slice) {
    if (!lanes.offer(slice, latest)) {
      missed(slice.batch());
    }
  }

  private boolean missed(String batch) {
    if (tenure.wants(batch, 0) && !drained.contains(batch)) {
      keeper.lookForBatches();
    }
    return false;
  }

  /** Takes the ledger's last group, now and then. Sweeps if its announcement does not follow. */
  public synchronized void storedUpTo(long group) {
    if (storedAtLastLook > covered && dispatching.passed()) {
      covered = group;
      keeper.sweep(false);
    }
    storedAtLastLook = group;
  }

  /** The ledger has changed in a way that no announcement tells. */
  public void sweep() {
    keeper.sweep(false);
  }

  /** The tenure wants other batches than before. */
  public void rebalance() {
    lanes.rebalance();
    keeper.sweep(true);
  }

  /** After a {@link #rebalance} at which the tenure wanted nothing: waits for the running calls. */
  public void awaitHandOver(Deadline deadline) throws InterruptedException {
    lanes.awaitEmpty(deadline);
  }

  /** How many batches this node owns. */
  public int batches() {
    return lanes.size();
  }

  /** Stops at once. Whatever was not recorded comes again. */
  @Override
  public void close() {
    lanes.drop();
    threads.forEach(Thread::interrupt);
    plant.calls().interruptAll();
    threads.forEach(thread -> Threads.join(thread, Duration.ofSeconds(1)));
  }

  private final class Wiring implements Lanes.Needs {
    @Override
    public void run(Lane lane) {
      plant.calls().execute(() -> courier.deliver(lane));
    }

    @Override
    public void load(Lane lane) {
      loader.add(lane);
    }

    @Override
    public void wake(Lane lane, Duration after) {
      plant.calls().schedule(() -> lanes.wake(lane), after);
    }

    @Override
    public void release(String batch, boolean handOver) {
      keeper.release(batch, handOver);
    }
  }
}
