package io.baton.intake;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.broker.Feed;
import io.baton.config.Topic;
import io.baton.dead.DeadLetters;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Ledger;
import io.baton.ledger.LedgerRetry;
import io.baton.ledger.SqlErrors;
import io.baton.ledger.model.Fenced;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Numbering;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Envelope;
import io.baton.support.Deadline;
import io.baton.support.Inbox;
import io.baton.support.Loop;
import io.baton.support.Problems;
import io.baton.support.Scheduler;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Commits one group at a time, and has it acknowledged. Under load it does so on a thread of its
 * own, while the storer routes the next.
 */
final class Committer implements LedgerRetry.Policy {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  /** When the database has failed for this long, another node may have better luck with it. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  static final String NOT_STORED =
      "Messages have been delivered from the intake, and are not being stored.";

  /** What a row takes in a statement beside its payload, with ids of an ordinary length. */
  private static final int ROW_BYTES = 200;

  /** One commit of a group. Its messages are null if their positions were lost with the answer. */
  private record Commit(long number, @Nullable List<StoredMessage> stored) {}

  /** A group that has been through the ingress route. */
  record Routed(
      Feed source, List<Incoming> members, Group group, List<AckPolicy.Committed> outcomes) {}

  private final Topic topic;
  private final Numbering numbering;
  private final Arrivals arrivals;
  private final LedgerRetry retry;
  private final Problems problems;
  private final DeadLetters dead;
  private final StoreListener listener;
  private final Inbox<Routed> handed;
  private final Semaphore idle = new Semaphore(1);
  private final Loop loop;
  private final FeedRetry again;

  /** The feed whose groups are being stored. */
  private volatile @Nullable Feed feed;

  private Arrivals.Term term = new Arrivals.Term(0, 0, 0);
  private AckPolicy acks = group -> {};

  Committer(
      Topic topic, Ledger ledger, DeadLetters dead, StoreListener listener, Scheduler scheduler) {
    this.topic = topic;
    this.numbering = Storer.numbering(topic);
    this.arrivals = ledger.arrivals();
    this.retry = new LedgerRetry(ledger, this);
    this.problems = ledger.problems();
    this.dead = dead;
    this.listener = listener;
    handed =
        new Inbox<>(
            step -> scheduler.loop(topic.id("committer"), step),
            (routed, none) -> commitOrClose(routed));
    loop = handed.loop();
    again = new FeedRetry(topic.hasSourceQueue() || topic.generatesIds(), loop::isStarted);
  }

  void start() {
    loop.start();
  }

  /** Fences every earlier storer (invariant 3), unless this node should not store after all. */
  void begin(Feed source) throws InterruptedException {
    awaitIdle();
    feed = source;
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
        problems.begin(Problems.Kind.STORING, NOT_STORED);
        commit(routed);
        settled = true;
        problems.end(Problems.Kind.STORING);
        routed.members().forEach(Incoming::release);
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
    if (cause instanceof IOException) {
      problems.note(Problems.Kind.STORING, NOT_STORED + " The broker fails: " + Text.cause(cause));
    }
    source.close();
    Thread.sleep(250);
  }

  private void commit(Routed routed) throws IOException, InterruptedException {
    Group group = routed.group();

    List<Commit> commits = new ArrayList<>();
    if (!group.staged().isEmpty() || !group.counts().equals(IntakeCounts.NONE)) {
      store(routed, group.staged(), commits);
    }
    for (Incoming incoming : routed.members()) {
      for (Candidate candidate : incoming.candidates()) {
        String reason = candidate.reason;
        if (reason != null) {
          again.call(routed.source(), () -> bury(candidate.original, reason));
        }
      }
    }
    acks.committed(routed.outcomes());
    commits.forEach(commit -> listener.stored(routed.source(), commit.number(), commit.stored()));
  }

  private boolean bury(Envelope message, String reason) throws IOException, InterruptedException {
    dead.put(message, reason);
    problems.end(Problems.Kind.STORING); // Many such messages are slow, but no stall.
    problems.begin(Problems.Kind.STORING, NOT_STORED);
    if (problems.log().allows()) {
      LOG.warn(
          "Moved a message to the dead queue. topic={} reason={}",
          topic.name(),
          Text.quote(reason));
    }
    return true;
  }

  /** Stores a part of a group in one commit, or else each of its halves in turn. */
  private void store(Routed routed, List<Arrivals.Arrival> part, List<Commit> commits)
      throws InterruptedException {
    long bytes = part.stream().mapToLong(one -> ROW_BYTES + one.payload().bytes()).sum();
    boolean fits = part.size() <= 1 || bytes <= routed.group().maxBodyBytes();
    if (!fits || !retry.call(() -> tryToStore(routed, part, commits))) {
      store(routed, part.subList(0, part.size() / 2), commits);
      store(routed, part.subList(part.size() / 2, part.size()), commits);
    }
  }

  /** Returns false if the database refuses several messages at once. It may take fewer. */
  private boolean tryToStore(Routed routed, List<Arrivals.Arrival> part, List<Commit> commits) {
    Group group = routed.group();
    boolean first = commits.isEmpty(); // It carries the whole group's counts.
    Optional<Arrivals.Result> result;
    try {
      result = arrivals.store(term, part, numbering, first ? group.counts() : IntakeCounts.NONE);
    } catch (DataAccessException e) {
      if (part.size() > 1 && SqlErrors.isRefusal(e)) {
        return false;
      }
      throw e;
    }
    if (result.isEmpty() && !numbering.equals(Numbering.OFF)) {
      // The lost answer named the refused messages. Their redelivery is refused again.
      throw new CannotStore();
    }
    result.ifPresent(placed -> refuse(placed.refused(), routed.members()));
    term = result.isPresent() ? term.after(result.get().group()) : term.next();
    commits.add(new Commit(term.group(), result.map(Arrivals.Result::stored).orElse(null)));
    return true;
  }

  /** Marks the refused messages as dead, and any that was dropped as a duplicate of one of them. */
  private static void refuse(Map<String, String> reasons, List<Incoming> members) {
    for (Incoming incoming : reasons.isEmpty() ? List.<Incoming>of() : members) {
      for (Candidate candidate : incoming.candidates()) {
        candidate.accepted().stream()
            .map(message -> reasons.get(candidate.msgId(message)))
            .filter(Objects::nonNull)
            .forEach(reason -> candidate.reason = reason);
      }
    }
  }

  FeedRetry again() {
    return again;
  }

  /**
   * Repeats a ledger call until the feed is to be given back, and then throws {@link CannotStore}.
   */
  LedgerRetry retry() {
    return retry;
  }

  @Override
  public void awaitNextTry(Duration failingFor) throws InterruptedException {
    if ((failingFor.compareTo(PATIENCE) >= 0 && !again.goesOnWith(feed)) || !loop.isStarted()) {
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
