package io.baton.intake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.broker.DeadQueue;
import io.baton.broker.Feed;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Fenced;
import io.baton.ledger.Numbering;
import io.baton.ledger.Stored;
import io.baton.support.Deadline;
import io.baton.support.Outage;
import io.baton.support.Text;
import io.baton.support.Threads;
import io.baton.topic.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/**
 * Commits and settles one group at a time. Under load it does so on a thread of its own, while the
 * storer routes the next.
 */
final class Committer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  /** After this long, another node may do better. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** A group that has been through the ingress route. */
  record Routed(
      Feed source, List<Incoming> members, Group group, List<Settlement.Outcome> outcomes) {}

  private final Topic topic;
  private final Numbering numbering;
  private final Arrivals arrivals;
  private final Outage outage;
  private final DeadQueue dead;
  private final Settlement settlement;
  private final BlockingQueue<Routed> handed = new ArrayBlockingQueue<>(1);
  private final Semaphore idle = new Semaphore(1);
  private final Thread thread;
  private volatile boolean closed;
  private Arrivals.Term term = new Arrivals.Term(0, 0);

  Committer(
      Topic topic,
      Numbering numbering,
      Arrivals arrivals,
      Outage outage,
      DeadQueue dead,
      Settlement settlement) {
    this.topic = topic;
    this.numbering = numbering;
    this.arrivals = arrivals;
    this.outage = outage;
    this.dead = dead;
    this.settlement = settlement;
    thread =
        Threads.start(
            topic.id("committer"),
            () -> {
              while (true) {
                commitOrClose(handed.take());
              }
            });
  }

  /** Fences every earlier storer. False if this node should not store from the feed after all. */
  boolean begin(Feed source) throws InterruptedException {
    awaitIdle();
    if (!settlement.begin(source)) {
      return false;
    }
    term = persist(arrivals::beginTerm);
    return true;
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
      handed.put(routed);
    } else {
      commitOrClose(routed);
    }
  }

  private void commitOrClose(Routed routed) throws InterruptedException {
    boolean settled = false;
    try {
      if (routed.source().isOpen()) {
        commit(routed.group(), routed.members(), routed.outcomes());
        settled = true;
        routed
            .source()
            .release(
                routed.members().stream().mapToLong(incoming -> incoming.delivery.bytes()).sum());
      }
    } catch (GiveUp | Fenced | IOException e) {
      giveBack(routed.source(), e);
    } finally {
      if (!settled) {
        routed.source().close(); // Or the next group's acknowledgement would cover this one.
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

  private void commit(Group group, List<Incoming> members, List<Settlement.Outcome> outcomes)
      throws IOException, InterruptedException {
    List<Stored> stored = List.of();
    boolean commits = !group.staged().isEmpty() || group.duplicates() > 0;
    if (commits) {
      Optional<Arrivals.Result> result =
          persist(
              () ->
                  arrivals.store(
                      term, group.staged(), numbering, group.duplicates(), group.conflicts()));
      if (result.isEmpty() && !numbering.equals(Numbering.OFF)) {
        throw new GiveUp(); // Which were refused was lost with the answer. They will be again.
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
    settlement.committed(commits ? term.group() : 0, stored, outcomes);
  }

  /** Also a later message that was dropped as a duplicate of one that has now not been stored. */
  private static void refuse(Map<String, String> reasons, List<Incoming> members) {
    for (Incoming incoming : reasons.isEmpty() ? List.<Incoming>of() : members) {
      incoming.accepted.stream()
          .map(message -> reasons.get(Incoming.msgId(message)))
          .filter(Objects::nonNull)
          .forEach(reason -> incoming.reason = reason);
    }
  }

  /** Repeats a ledger call for a short while. */
  <T> T persist(Supplier<T> statement) {
    Deadline deadline = Deadline.in(PATIENCE);
    Object witness = Thread.currentThread();
    try {
      while (true) {
        try {
          return statement.get();
        } catch (DataAccessException | TransactionException e) {
          outage.failed(witness, e);
          if (deadline.passed() || closed) {
            throw new GiveUp();
          }
          LockSupport.parkNanos(MILLISECONDS.toNanos(100));
        }
      }
    } finally {
      outage.recovered(witness); // If the database is still away, the lease says so.
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}
