package io.baton.intake;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.broker.DeadQueue;
import io.baton.broker.Feed;
import io.baton.config.Topic;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.StoredMessage;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Scheduler;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits one group at a time, and has it acknowledged. Under load it does so on a thread of its
 * own, while the storer routes the next.
 */
final class Committer implements LedgerRetry.Policy {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  /** When the database has failed for this long, another node may have better luck with it. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** A group that has been through the ingress route. */
  record Routed(
      Feed source, List<Incoming> members, Group group, List<AckPolicy.Committed> outcomes) {}

  private final Topic topic;
  private final Numbering numbering;
  private final Arrivals arrivals;
  private final LedgerRetry retry;
  private final DeadQueue dead;
  private final StoreListener listener;
  private final BlockingQueue<Routed> handed = new ArrayBlockingQueue<>(1);
  private final Semaphore idle = new Semaphore(1);
  private final Loop loop;
  private Arrivals.Term term = new Arrivals.Term(0, 0);
  private AckPolicy acks = group -> {};

  Committer(
      Topic topic, Ledger ledger, DeadQueue dead, StoreListener listener, Scheduler scheduler) {
    this.topic = topic;
    this.numbering = Storer.numbering(topic);
    this.arrivals = ledger.arrivals();
    this.retry = new LedgerRetry(ledger.outage(), this);
    this.dead = dead;
    this.listener = listener;
    loop = scheduler.loop(topic.id("committer"), this::commitNext);
  }

  void start() {
    loop.start();
  }

  private Duration commitNext() throws InterruptedException {
    commitOrClose(handed.take());
    return Duration.ZERO;
  }

  /** Fences every earlier storer (invariant 3), unless this node should not store after all. */
  void begin(Feed source) throws InterruptedException {
    awaitIdle();
    acks = listener.begin(source).orElseThrow(CannotStore::new);
    term = retry.call(arrivals::beginTerm);
  }

  boolean isIdle() {
    return idle.availablePermits() > 0;
  }

  void awaitIdle() throws InterruptedException {
    idle.acquire();
    idle.release();
  }

  /** Waits for the group before. A group that fails closes its feed, and so holds back the next. */
  void submit(Routed routed, boolean inBackground) throws InterruptedException {
    idle.acquire();
    if (inBackground) {
      handed.add(routed);
    } else {
      commitOrClose(routed);
    }
  }

  private void commitOrClose(Routed routed) throws InterruptedException {
    boolean settled = false;
    try {
      if (routed.source().isOpen()) {
        commit(routed);
        settled = true;
        routed
            .source()
            .release(
                routed.members().stream().mapToLong(incoming -> incoming.delivery.bytes()).sum());
      }
    } catch (CannotStore | Fenced | IOException e) {
      giveBack(routed.source(), e);
    } finally {
      if (!settled) {
        routed.source().close(); // Invariant 2: the next group's ack would cover this one.
      }
      idle.release();
    }
  }

  /** The broker delivers all that is unacknowledged again, to whichever node is next. */
  void giveBack(Feed source, Exception cause) throws InterruptedException {
    LOG.debug("Giving the intake back to the broker. topic={}", topic.name(), cause);
    source.close();
    Thread.sleep(250);
  }

  private void commit(Routed routed) throws IOException, InterruptedException {
    Group group = routed.group();
    List<Incoming> members = routed.members();
    List<StoredMessage> stored = List.of();
    boolean commits = !group.staged().isEmpty() || group.duplicates() > 0;
    if (commits) {
      Optional<Arrivals.Result> result =
          retry.call(
              () ->
                  arrivals.store(
                      term, group.staged(), numbering, group.duplicates(), group.conflicts()));
      if (result.isEmpty() && !numbering.equals(Numbering.OFF)) {
        // The lost answer named the refused messages. Their redelivery is refused again.
        throw new CannotStore();
      }
      stored = result.map(Arrivals.Result::stored).orElse(null);
      result.ifPresent(placed -> refuse(placed.refused(), members));
      term = term.next();
    }
    for (Incoming incoming : members) {
      if (incoming.reason != null) {
        dead.put(incoming.delivery.envelope(), incoming.reason);
        LOG.warn(
            "Moved a message to the dead queue. topic={} reason={}",
            topic.name(),
            Text.quote(incoming.reason));
      }
    }
    acks.committed(routed.outcomes());
    if (commits) {
      listener.stored(routed.source(), term.group(), stored);
    }
  }

  /** Marks the refused messages as dead, and any that was dropped as a duplicate of one of them. */
  private static void refuse(Map<String, String> reasons, List<Incoming> members) {
    for (Incoming incoming : reasons.isEmpty() ? List.<Incoming>of() : members) {
      incoming.accepted.stream()
          .map(message -> reasons.get(Incoming.msgId(message)))
          .filter(Objects::nonNull)
          .forEach(reason -> incoming.reason = reason);
    }
  }

  /** Repeats a ledger call for a short while, and then throws {@link CannotStore}. */
  LedgerRetry retry() {
    return retry;
  }

  @Override
  public void awaitNextTry(Duration failingFor) throws InterruptedException {
    if (failingFor.compareTo(PATIENCE) >= 0 || !loop.isStarted()) {
      throw new CannotStore();
    }
    Thread.sleep(100);
  }

  /** Gives the commit that is under way until the deadline. */
  void stop(Deadline deadline) {
    try {
      if (idle.tryAcquire(deadline.nanosLeft(), NANOSECONDS)) {
        idle.release();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    loop.stop(Duration.ZERO);
  }
}
