package io.baton.intake;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.broker.DeadQueue;
import io.baton.broker.Delivery;
import io.baton.broker.Feed;
import io.baton.broker.Inlet;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Database;
import io.baton.ledger.Fenced;
import io.baton.ledger.Ledger;
import io.baton.ledger.Numbering;
import io.baton.ledger.Reports;
import io.baton.ledger.Stored;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.message.Unreadable;
import io.baton.support.Causes;
import io.baton.support.Deadline;
import io.baton.support.Outage;
import io.baton.support.Pipe;
import io.baton.support.Text;
import io.baton.support.Threads;
import io.baton.topic.Topic;
import io.baton.topic.TopicSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/**
 * Commits the intake's messages in groups of whatever is waiting. The consumer's thread fills the
 * next group while this one commits. Nothing is stored behind a group that fails: it is tried again
 * in place, or the feed is closed and the broker delivers it all again, to whichever node is next.
 */
public final class Storer implements Inlet, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Storer.class);

  /** Larger groups save little more, and make each message wait longer for its commit. */
  private static final int MAX_MESSAGES = 2000;

  private static final int MAX_BYTES = 4 << 20;

  /** Room for one group in the commit, one filling, and one on the way. */
  public static final int PREFETCH = 3 * MAX_MESSAGES;

  /** After this long, another node may do better. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Topic topic;
  private final Identity identity;
  private final Numbering numbering;
  private final Pipe ingress;
  private final Arrivals arrivals;
  private final Reports reports;
  private final Outage outage;
  private final DeadQueue dead;
  private final Settlement settlement;
  private final BlockingQueue<Incoming> waiting = new LinkedBlockingQueue<>();
  private final Thread thread;
  private final AtomicBoolean held = new AtomicBoolean();
  private volatile boolean closed;

  private @Nullable Feed feed;
  private long maxBodyBytes;

  /** At least what is unfinished in the ledger, under max-backlog. */
  private long backlog;

  private Arrivals.Term term = new Arrivals.Term(0, 0);

  /** Whether this feed has so far brought only what an earlier storer stored and did not ack. */
  private boolean replaying;

  public Storer(
      Topic topic,
      Pipe ingress,
      Ledger ledger,
      Outage outage,
      DeadQueue dead,
      Settlement settlement) {
    this.topic = topic;
    this.identity = topic.identity();
    this.numbering = numbering(topic);
    this.ingress = ingress;
    this.arrivals = ledger.arrivals();
    this.reports = ledger.reports();
    this.outage = outage;
    this.dead = dead;
    this.settlement = settlement;
    thread = Threads.start(topic.id("storer"), this::run);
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
    Incoming incoming = new Incoming(delivery, identity);
    try {
      if (incoming.reason == null) {
        steps.run(
            exchange -> {
              Pipe.attach(exchange, Incoming.class, incoming);
              incoming.headers.showOn(exchange);
            });
      }
    } catch (Exception e) {
      if (isOutage(e)) {
        delivery.feed().close();
        return;
      }
      incoming.accepted.clear();
      incoming.refuse(e);
    }
    waiting.add(incoming);
  }

  private void run() throws InterruptedException {
    while (!closed) {
      List<Incoming> group = nextGroup();
      if (group.isEmpty()) {
        continue;
      }
      Feed source = group.get(0).delivery.feed();
      try {
        store(source, group);
        held.set(false);
        source.release(group.stream().mapToLong(incoming -> incoming.delivery.bytes()).sum());
      } catch (GiveUp | Fenced | IOException e) {
        LOG.debug("Giving the intake back to the broker. topic={}", topic.name(), e);
        source.close();
        Thread.sleep(250);
      }
    }
  }

  private List<Incoming> nextGroup() throws InterruptedException {
    List<Incoming> group = new ArrayList<>();
    Incoming first = waiting.poll(250, MILLISECONDS);
    if (first == null || !first.delivery.feed().isOpen()) {
      return group;
    }
    group.add(first);
    long bytes = first.delivery.bytes();
    for (Incoming next; group.size() < MAX_MESSAGES && (next = waiting.peek()) != null; ) {
      bytes += next.delivery.bytes();
      if (bytes > MAX_BYTES || next.delivery.feed() != first.delivery.feed()) {
        break;
      }
      group.add(waiting.remove());
    }
    return group;
  }

  private void store(Feed source, List<Incoming> members) throws IOException, InterruptedException {
    if (source != feed) {
      if (!settlement.begin(source)) {
        throw new GiveUp();
      }
      term = persist(arrivals::beginTerm);
      maxBodyBytes = persist(arrivals::maxBodyBytes);
      backlog = topic.maxBacklog();
      feed = source;
      replaying = true;
    }
    awaitRoom(source, members.size());
    Group group = new Group(topic.name(), maxBodyBytes, ids -> persist(() -> arrivals.known(ids)));
    group.learn(
        members.stream()
            .flatMap(incoming -> incoming.accepted.stream())
            .map(Storer::msgId)
            .toList());
    List<Settlement.Outcome> outcomes = new ArrayList<>();
    for (Incoming incoming : members) {
      int before = group.staged().size();
      if (!isReplay(incoming, group)) {
        incoming.accepted.forEach(message -> route(incoming, message, group));
      }
      outcomes.add(
          new Settlement.Outcome(
              incoming.delivery,
              List.copyOf(group.staged().subList(before, group.staged().size()))));
    }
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
          .map(message -> reasons.get(msgId(message)))
          .filter(Objects::nonNull)
          .forEach(reason -> incoming.reason = reason);
    }
  }

  /** Leaves the rest in the intake while the ledger holds max-backlog. */
  private void awaitRoom(Feed source, int messages) throws InterruptedException {
    if (topic.settings().maxBacklog() == null) {
      return;
    }
    while (backlog >= topic.maxBacklog()
        && (backlog = persist(reports::counts).waiting()) >= topic.maxBacklog()) {
      if (closed || !source.isOpen()) {
        throw new GiveUp();
      }
      Thread.sleep(50);
    }
    backlog += messages;
  }

  private static String msgId(Message message) {
    try {
      return Ids.of(message).msgId();
    } catch (Unreadable e) {
      return ""; // The ingress route will meet it again, and refuse it.
    }
  }

  /** A crash between a commit and its ack brings messages back that no producer sent twice. */
  private boolean isReplay(Incoming incoming, Group group) {
    replaying =
        replaying
            && incoming.delivery.redelivered()
            && incoming.accepted.stream().allMatch(message -> group.isKnown(msgId(message)));
    return replaying && !incoming.isRedrive();
  }

  private void route(Incoming incoming, Message message, Group group) {
    Exchange exchange = ingress.newExchange();
    exchange.setIn(message);
    Pipe.attach(exchange, Incoming.class, incoming);
    Pipe.attach(exchange, Group.class, group);
    incoming.headers.showProducersOn(exchange);
    ingress.send(exchange);
    Exception error = exchange.getException();
    if (error != null) {
      if (isOutage(error) || Causes.find(error, GiveUp.class).isPresent()) {
        throw new GiveUp();
      }
      incoming.refuse(error);
    }
  }

  /** A step that failed for these reasons says nothing about the message. */
  private boolean isOutage(Exception error) {
    boolean away = Pipe.isStoppedRoute(error) || Database.isConnectionLost(error);
    if (away && !held.getAndSet(true)) {
      LOG.warn(
          "A step in the intake waits, and the messages with it. topic={} cause={}",
          topic.name(),
          Text.cause(error));
    }
    return away;
  }

  private <T> T persist(Supplier<T> statement) {
    Deadline deadline = Deadline.in(PATIENCE);
    try {
      while (true) {
        try {
          return statement.get();
        } catch (DataAccessException | TransactionException e) {
          outage.failed(this, e);
          if (deadline.passed() || closed) {
            throw new GiveUp();
          }
          LockSupport.parkNanos(MILLISECONDS.toNanos(100));
        }
      }
    } finally {
      outage.recovered(this); // If the database is still away, the lease says so.
    }
  }

  /** Ends after the group in hand, so that all that was stored is acknowledged. */
  @Override
  public void close() {
    closed = true;
    Threads.join(thread, Duration.ofSeconds(5));
  }

  private static final class GiveUp extends RuntimeException {}
}
