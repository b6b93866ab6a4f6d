package io.baton.intake;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.broker.DeadQueue;
import io.baton.broker.Delivery;
import io.baton.broker.Feed;
import io.baton.broker.Inlet;
import io.baton.ledger.Arrivals;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.ledger.Numbering;
import io.baton.ledger.Reports;
import io.baton.message.Identity;
import io.baton.support.Causes;
import io.baton.support.Outage;
import io.baton.support.Pipe;
import io.baton.support.Text;
import io.baton.support.Threads;
import io.baton.topic.Steps;
import io.baton.topic.Topic;
import io.baton.topic.TopicSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the intake's messages through the ingress route, in groups of whatever is waiting. One
 * group fills while one is routed and one commits. Nothing is stored behind a group that fails: it
 * is tried again in place, or the feed is closed and the broker delivers it all again, to whichever
 * node is next.
 */
public final class Storer implements Inlet, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Storer.class);

  /** Larger groups save little more, and make each message wait longer for its commit. */
  private static final int MAX_MESSAGES = 2000;

  private static final int MAX_BYTES = 4 << 20;

  /** Room for one group in the commit, one in the route, one filling, and one on the way. */
  public static final int PREFETCH = 4 * MAX_MESSAGES;

  private final Topic topic;
  private final Identity identity;
  private final Numbering numbering;
  private final Pipe ingress;
  private final Arrivals arrivals;
  private final Reports reports;
  private final Committer committer;
  private final BlockingQueue<Incoming> waiting = new LinkedBlockingQueue<>();
  private final Thread thread;
  private final AtomicBoolean held = new AtomicBoolean();
  private volatile boolean closed;

  private @Nullable Feed feed;
  private long maxBodyBytes;

  /** At least what is unfinished in the ledger, under max-backlog. */
  private long backlog;

  /** The group that may still be in its commit. */
  private @Nullable Group before;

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
    committer = new Committer(topic, numbering, arrivals, outage, dead, settlement);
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
      } catch (GiveUp e) {
        committer.giveBack(source, e);
      }
    }
    committer.awaitIdle();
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

  private void store(Feed source, List<Incoming> members) throws InterruptedException {
    if (source != feed) {
      if (!committer.begin(source)) {
        throw new GiveUp();
      }
      maxBodyBytes = committer.persist(arrivals::maxBodyBytes);
      backlog = topic.maxBacklog();
      feed = source;
      replaying = true;
    }
    awaitRoom(source, members.size());
    // The next group takes what this one stages as stored and waiting. That must then be certain.
    boolean overlaps =
        numbering.equals(Numbering.OFF)
            && topic.settings().maxBacklog() == null
            && members.stream().noneMatch(Incoming::isRedrive);
    if (!overlaps) {
      committer.awaitIdle();
    }
    Group uncommitted = committer.isIdle() ? null : before;
    Group group =
        new Group(
            topic.name(),
            maxBodyBytes,
            ids -> committer.persist(() -> arrivals.known(ids)),
            uncommitted == null ? Map.of() : uncommitted.known());
    group.learn(
        members.stream()
            .flatMap(incoming -> incoming.accepted.stream())
            .map(Incoming::msgId)
            .toList());
    List<Settlement.Outcome> outcomes = new ArrayList<>();
    for (Incoming incoming : members) {
      int from = group.staged().size();
      if (!isReplay(incoming, group)) {
        incoming.accepted.forEach(message -> route(incoming, message, group));
      }
      outcomes.add(
          new Settlement.Outcome(
              incoming.delivery, List.copyOf(group.staged().subList(from, group.staged().size()))));
    }
    held.set(false);
    boolean inBackground = overlaps && !waiting.isEmpty();
    before = inBackground ? group : null;
    committer.submit(new Committer.Routed(source, members, group, outcomes), inBackground);
  }

  /** Leaves the rest in the intake while the ledger holds max-backlog. */
  private void awaitRoom(Feed source, int messages) throws InterruptedException {
    if (topic.settings().maxBacklog() == null) {
      return;
    }
    while (backlog >= topic.maxBacklog()
        && (backlog = committer.persist(reports::counts).waiting()) >= topic.maxBacklog()) {
      if (closed || !source.isOpen()) {
        throw new GiveUp();
      }
      Thread.sleep(50);
    }
    backlog += messages;
  }

  /** A crash between a commit and its ack brings messages back that no producer sent twice. */
  private boolean isReplay(Incoming incoming, Group group) {
    replaying =
        replaying
            && incoming.delivery.redelivered()
            && incoming.accepted.stream()
                .allMatch(message -> group.isKnown(Incoming.msgId(message)));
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

  /** Ends after the group in hand, so that all that was stored is acknowledged. */
  @Override
  public void close() {
    closed = true;
    Threads.join(thread, Duration.ofSeconds(5));
    committer.close();
  }
}
