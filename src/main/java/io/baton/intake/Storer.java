package io.baton.intake;

import static java.util.Objects.requireNonNullElse;

import io.baton.broker.Delivery;
import io.baton.broker.DeliveryListener;
import io.baton.broker.Feed;
import io.baton.broker.Priorities;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.dead.DeadLetters;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.Numbering;
import io.baton.message.Envelope;
import io.baton.message.Marks;
import io.baton.support.Deadline;
import io.baton.support.Inbox;
import io.baton.support.Loop;
import io.baton.support.Problems;
import io.baton.support.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sends the intake's messages through the ingress route, in groups of whatever is waiting. One
 * group fills while one is routed and one commits. Nothing is stored behind a group that fails: it
 * is tried again in place, or the feed is closed and the broker delivers it all again, to whichever
 * node is next.
 */
public final class Storer implements DeliveryListener, AutoCloseable {

  /** Larger groups save little more, and make each message wait longer for its commit. */
  private static final int MAX_MESSAGES = 2000;

  private static final int MAX_BYTES = 4 << 20;

  /** What an element of a split takes beside its body and headers, with its exchange. */
  private static final int CANDIDATE_BYTES = 2048;

  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

  /** After this long without a message, it looks whether the ledger has drained. */
  private static final Duration IDLE = Duration.ofSeconds(3);

  /** Room for one group in the commit, one in the route, one filling, and one on the way. */
  private static final int PREFETCH = 4 * MAX_MESSAGES;

  private final Topic topic;
  private final String intake;
  private final Admission admission;
  private final Priorities priorities;
  private final Numbering numbering;
  private final IntakeRoutes routes;
  private final LedgerGuard guard;
  private final Problems problems;
  private final Arrivals arrivals;
  private final Reports reports;
  private final Committer committer;
  private final Inbox<Incoming> waiting;
  private final Loop loop;
  private Deadline idle = Deadline.in(IDLE);

  private @Nullable Feed feed;
  private long maxBodyBytes;

  /** Under max-backlog, an estimate of what is unfinished in the ledger. It is never too low. */
  private long backlog;

  /** The group that may still be in its commit. */
  private @Nullable Group before;

  /** Whether this feed has so far brought only what an earlier storer stored and did not ack. */
  private boolean replaying;

  public Storer(
      Topic topic,
      IntakeRoutes routes,
      Ledger ledger,
      LedgerGuard guard,
      DeadLetters dead,
      StoreListener listener,
      Scheduler scheduler) {
    this.topic = topic;
    this.intake = topic.id("in");
    this.admission = new Admission(topic, routes.screening());
    this.priorities = new Priorities(topic.name());
    this.numbering = numbering(topic);
    this.routes = routes;
    this.guard = guard;
    this.problems = ledger.problems();
    this.arrivals = ledger.arrivals();
    this.reports = ledger.reports();
    committer = new Committer(topic, ledger, dead, listener, scheduler);
    waiting =
        new Inbox<>(
            step -> scheduler.loop(topic.id("storer"), step),
            Integer.MAX_VALUE,
            this::storeNext,
            this::rest);
    loop = waiting.loop();
  }

  public void start() {
    committer.start();
    loop.start();
  }

  /** How many messages may be unacknowledged. The broker's queue limits do not count these. */
  public static int prefetch(Topic topic) {
    return (int)
        (topic.hasLeader()
            ? Math.min(topic.window(), topic.maxBacklog())
            : Math.max(1, Math.min(PREFETCH, topic.maxBacklog() / 4)));
  }

  public static Numbering numbering(Topic topic) {
    TopicSettings.Sequence sequence = topic.settings().sequence();
    return sequence.from() == null
        ? Numbering.OFF
        : new Numbering(
            requireNonNullElse(sequence.first(), 1L),
            requireNonNullElse(sequence.gapTimeout(), Duration.ofMinutes(1)),
            sequence.onGap() == TopicSettings.OnGap.SKIP);
  }

  @Override
  public void receive(Delivery delivery, Steps steps) {
    Feed source = delivery.feed();
    Envelope marked = marked(delivery);
    try {
      source.awaitRoomToUnpack();
      List<Candidate> candidates =
          committer.again().call(source, () -> routes.identify(marked, source, steps));
      waiting.add(incoming(delivery, candidates));
    } catch (CannotStore | IOException | InterruptedException e) {
      source.close();
    }
  }

  private Envelope marked(Delivery delivery) {
    Envelope marked =
        Marks.delivered(delivery.envelope(), delivery.exchange(), delivery.routingKey(), intake);
    return topic.generatesIds() && delivery.redelivered()
        ? marked.withHeaders(headers -> headers.put(Marks.REDELIVERED, true))
        : marked;
  }

  private Incoming incoming(Delivery delivery, List<Candidate> candidates) {
    boolean redrive =
        delivery.envelope().headers().containsKey(Envelope.REASON); // It has no priority.
    IntakeCounts counts =
        !redrive && priorities.differs(delivery) ? IntakeCounts.MIXED_PRIORITY : IntakeCounts.NONE;
    long unpacked = 0;
    for (Candidate candidate : candidates) {
      Envelope message = candidate.envelope;
      if (message.body() != delivery.envelope().body()) {
        unpacked += CANDIDATE_BYTES + Envelope.weigh(message.properties(), message.body().length);
      }
      if (candidate.filteredBy != null && candidate.reason == null) {
        counts = counts.plus(IntakeCounts.FILTERED);
      }
    }
    if (unpacked > 0) {
      delivery.feed().unpacked(unpacked);
    }
    return new Incoming(delivery, candidates, unpacked, counts);
  }

  private void storeNext(Incoming first, BlockingQueue<Incoming> following)
      throws InterruptedException {
    Feed source = first.delivery().feed();
    if (source.isOpen()) {
      problems.begin(Problems.Kind.STORING, Committer.NOT_STORED);
      try {
        store(source, group(first, following));
      } catch (CannotStore | IOException | InterruptedException e) {
        committer.giveBack(source, e); // Invariant 2.
      }
      idle = Deadline.in(IDLE);
    }
  }

  private Duration rest() throws InterruptedException {
    if (idle.passed()) {
      if (committer.isIdle()) {
        problems.end(Problems.Kind.STORING); // What was given back has gone to another node.
        guard.clearWhileIdle(feed != null && feed.isOpen());
      }
      idle = Deadline.in(IDLE);
    }
    return Duration.ofNanos(Math.max(1, idle.nanosLeft()));
  }

  private static List<Incoming> group(Incoming first, BlockingQueue<Incoming> waiting) {
    List<Incoming> group = new ArrayList<>(List.of(first));
    long bytes = first.bytes();
    for (Incoming next; group.size() < MAX_MESSAGES && (next = waiting.peek()) != null; ) {
      bytes += next.bytes();
      if (bytes > MAX_BYTES || next.delivery().feed() != first.delivery().feed()) {
        break;
      }
      group.add(waiting.remove());
    }
    return group;
  }

  private void store(Feed source, List<Incoming> members) throws IOException, InterruptedException {
    committer
        .again()
        .call(
            source,
            () -> {
              guard.beforeStoring(source != feed);
              return true;
            });
    if (source != feed) {
      committer.begin(source);
      maxBodyBytes = committer.retry().call(arrivals::maxBodyBytes);
      backlog = topic.maxBacklog();
      feed = source;
      replaying = true;
    }
    awaitRoom(source, members.stream().mapToInt(incoming -> incoming.candidates().size()).sum());
    // A group may be routed during the last one's commit only if that commit cannot refuse any of
    // its messages, since their ids count as stored from here on.
    boolean overlaps =
        numbering.equals(Numbering.OFF)
            && topic.settings().maxBacklog() == null
            && members.stream().noneMatch(Incoming::isRedrive);
    if (!overlaps) {
      committer.awaitIdle();
    }
    Committer.Routed routed = committer.again().call(source, () -> route(source, members));
    boolean inBackground = overlaps && !waiting.isEmpty();
    before = inBackground ? routed.group() : null;
    committer.submit(routed, inBackground);
  }

  private Committer.Routed route(Feed source, List<Incoming> members) throws InterruptedException {
    Group uncommitted = committer.isIdle() ? null : before;
    Group group =
        new Group(
            admission,
            maxBodyBytes,
            this::known,
            uncommitted == null ? Map.of() : uncommitted.known());
    group.learn(members.stream().flatMap(Incoming::msgIds).toList());
    List<AckPolicy.Committed> outcomes = new ArrayList<>();
    for (Incoming incoming : members) {
      int from = group.staged().size();
      group.count(incoming.counts());
      if (!isReplay(incoming, group)) {
        for (Candidate candidate : incoming.candidates()) {
          routes.stage(source, candidate, group);
        }
      }
      outcomes.add(
          new AckPolicy.Committed(
              incoming.delivery(),
              List.copyOf(group.staged().subList(from, group.staged().size()))));
    }
    return new Committer.Routed(source, members, group, outcomes);
  }

  private List<Arrivals.Known> known(Collection<String> msgIds) {
    try {
      return committer.retry().call(() -> arrivals.known(msgIds));
    } catch (InterruptedException e) {
      throw new CannotStore();
    }
  }

  /** Leaves the rest in the intake while the ledger holds max-backlog. */
  private void awaitRoom(Feed source, int messages) throws InterruptedException {
    if (topic.settings().maxBacklog() == null) {
      return;
    }
    while (backlog >= topic.maxBacklog()
        && (backlog = committer.retry().call(reports::counts).waiting()) >= topic.maxBacklog()) {
      if (!loop.isStarted() || !source.isOpen()) {
        throw new CannotStore();
      }
      problems.begin(
          Problems.Kind.STORING,
          "The ledger is full, so new messages wait in the intake: see "
              + topic.setting("max-backlog")
              + ".");
      Thread.sleep(50);
    }
    backlog += messages;
  }

  /** A crash between a commit and its ack brings messages back that no producer sent twice. */
  private boolean isReplay(Incoming incoming, Group group) {
    replaying =
        replaying
            && incoming.delivery().redelivered()
            && incoming.candidates().stream()
                .allMatch(
                    candidate ->
                        candidate.accepted().stream()
                            .allMatch(message -> group.has(candidate, message)));
    return replaying && !incoming.isRedrive();
  }

  /** Ends after the group in hand, so that all that was stored is acknowledged. */
  @Override
  public void close() {
    Deadline deadline = Deadline.in(STOP_PATIENCE);
    loop.stopAfterRun(STOP_PATIENCE);
    committer.stop(deadline);
  }
}
