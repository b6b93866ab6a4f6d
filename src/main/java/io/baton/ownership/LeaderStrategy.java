package io.baton.ownership;

import io.baton.broker.Feed;
import io.baton.broker.Herald;
import io.baton.broker.Notice;
import io.baton.broker.Subscription;
import io.baton.broker.Will;
import io.baton.lane.Announcement;
import io.baton.lane.Plant;
import io.baton.lane.Work;
import io.baton.ledger.Ledger;
import io.baton.ledger.Member;
import io.baton.ledger.Replica;
import io.baton.ledger.Stored;
import io.baton.support.Bell;
import io.baton.support.Deadline;
import io.baton.support.Ip;
import io.baton.support.Text;
import io.baton.support.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/**
 * One node handles everything, and the broker holds each message until it is finished. The {@link
 * Choice} only says who should consume the intake. The intake's single active consumer is the lock,
 * so nodes that disagree cost time and never order.
 */
public final class LeaderStrategy implements Strategy, Leadership {
  private static final Logger LOG = LoggerFactory.getLogger(LeaderStrategy.class);

  /** Three of a leader's pulses in a row can be late before its lanes pause. */
  private static final long PULSE_MILLIS = 250;

  /** Long enough to have heard every live node's pulse. */
  private static final Duration LISTEN = Duration.ofMillis(4 * PULSE_MILLIS);

  /** More than the finishes that can be recorded here and not yet have their receipts. */
  private static final int RESENT_RECEIPTS = 5000;

  private final Self self;
  private final Plant plant;
  private final Will will;
  private final Herald herald;
  private final Choice choice;
  private final Subscription notices;
  private final Peers peers;
  private final SharedPause pause;
  private final Bell bell = new Bell();
  private final Bell echoed = new Bell();
  private final AtomicLong pulses = new AtomicLong();
  private final AtomicLong echo = new AtomicLong();

  private record Stay(Reign reign, Work work) {}

  private volatile @Nullable Stay stay;
  private volatile boolean chosen;
  private volatile boolean informed;
  private volatile boolean stopping;
  private volatile boolean ledgerAway;
  private @Nullable Thread thread;
  private Runnable onChange = () -> {};
  private long nudges;

  /** It decides nothing until it has listened this long, and read its queue up to this pulse. */
  private Deadline listenUntil = Deadline.in(LISTEN);

  private long readUpTo = 1;

  public LeaderStrategy(
      Self self, Plant plant, Will will, Herald herald, Choice choice, Subscription notices) {
    this.self = self;
    this.plant = plant;
    this.will = will;
    this.herald = herald;
    this.choice = choice;
    this.notices = notices;
    this.peers = new Peers(self.lease());
    this.pause = new SharedPause(plant.ledger().orders(), herald);
  }

  @Override
  public void start(Runnable onChange) {
    this.onChange = onChange;
    listenUntil = Deadline.in(LISTEN);
    thread = Threads.start(plant.topic().id("leader"), this::run);
  }

  private void run() throws InterruptedException {
    while (!Thread.currentThread().isInterrupted()) {
      decide();
      Stay current = stay;
      if (current == null) {
        herald.send(pulseNotice(0));
        if (ledgerAway) {
          probeLedger();
        }
      } else {
        lead(current);
      }
      boolean starting = current != null && !current.reign().isFresh();
      bell.await(starting ? PULSE_MILLIS / 5 : PULSE_MILLIS);
    }
  }

  private void decide() {
    if (!notices.isConsuming()) {
      listenUntil = Deadline.in(LISTEN);
      readUpTo = pulses.get() + 1;
    }
    informed = listenUntil.passed() && echo.get() >= readUpTo;
    boolean before = chosen;
    if (informed) {
      List<Pulse> candidates = new ArrayList<>(peers.live(System.nanoTime()));
      candidates.add(pulse(0));
      candidates.removeIf(node -> !node.accepting());
      chosen =
          choice
              .choose(candidates)
              .filter(node -> node.process().equals(self.process()))
              .isPresent();
    } else {
      chosen = chosen && stay != null && isAccepting();
    }
    if (chosen != before) {
      onChange.run();
    }
  }

  /** The others make way for a node that says so. It must therefore be able to lead at once. */
  private boolean isAccepting() {
    return !stopping && !plant.calls().allHung() && !ledgerAway && (informed || stay != null);
  }

  private void ledgerFailed(RuntimeException error) {
    ledgerAway = true;
    plant.database().failed(this, error);
    bell.ring();
  }

  /** By a write, since a ledger that can only be read cannot lead. */
  private synchronized void probeLedger() {
    try {
      if (stay == null) {
        plant.ledger().replica().forgetUnfinished();
        ledgerAway = false;
        plant.database().recovered(this);
      }
    } catch (DataAccessException | TransactionException e) {
      plant.database().failed(this, e);
    }
  }

  private Pulse pulse(long epoch) {
    return new Pulse(
        self.id(),
        self.process(),
        pulses.incrementAndGet(),
        choice.ip(),
        isAccepting(),
        choice.isNominated(),
        wantsIntake(),
        epoch,
        will.number());
  }

  private Notice pulseNotice(long epoch) {
    Map<String, Object> news = new HashMap<>(choice.news());
    news.putAll(pause.news());
    return pulse(epoch).notice(news);
  }

  private void lead(Stay current) throws InterruptedException {
    Reign reign = current.reign();
    if (!chosen && !reign.isLeaving()) {
      reign.beginLeaving();
      current.work().rebalance();
    }
    if (reign.setPaused(pause.isOn())) {
      current.work().rebalance();
    }
    if (reign.freshness.hasEnded()
        || !reign.feed.isOpen()
        || (reign.isLeaving() && current.work().batches() == 0)) {
      abdicate(current);
    } else if (reign.prove(pulseNotice(reign.epoch))) {
      try {
        long now = plant.ledger().roster().roll().nudges();
        if (now != nudges) {
          nudges = now;
          current.work().sweep();
        }
      } catch (DataAccessException e) {
        reign.end(); // Another node may have a ledger that works.
        ledgerFailed(e);
      }
    }
  }

  /** Says that it starts nothing more, which spares its successor the wait, and lets go. */
  private synchronized void abdicate(Stay ended) throws InterruptedException {
    if (!ended.equals(stay)) {
      return;
    }
    Reign reign = ended.reign();
    reign.end();
    ended.work().close();
    try {
      if (reign.feed.isOpen()) {
        herald.sendOn(reign.feed, pulseNotice(0));
      }
    } finally {
      reign.feed.close();
      stay = null;
      onChange.run();
    }
    LOG.info("No longer leading. topic={}", plant.topic().name());
    try {
      plant.ledger().replica().forgetUnfinished();
    } catch (DataAccessException | TransactionException e) {
      LOG.debug("The next leadership will forget them", e);
    }
  }

  /** Every new feed is a new leadership. */
  @Override
  public boolean begin(Feed feed) throws InterruptedException {
    Stay earlier = stay;
    if (earlier != null) {
      abdicate(earlier);
    }
    try {
      // All that the last leader confirmed is in this node's queue, ahead of this marker.
      long marker = pulses.get() + 1;
      while (echo.get() < marker || plant.calls().isBusy()) {
        if (!feed.isOpen() || !chosen) {
          return false;
        }
        herald.sendConfirmed(pulseNotice(0));
        echoed.await(PULSE_MILLIS);
      }
      return crown(feed);
    } catch (DataAccessException | TransactionException e) {
      ledgerFailed(e);
      return false;
    } catch (IOException e) {
      LOG.warn(
          "Could not begin to lead; trying again. topic={} cause={}",
          plant.topic().name(),
          Text.cause(e));
      return false;
    }
  }

  private synchronized boolean crown(Feed feed) throws IOException, InterruptedException {
    Ledger ledger = plant.ledger();
    ledger.roster().roll().leases().forEach(lease -> ledger.roster().leave(lease.member()));
    ledger.replica().forgetUnfinished();
    Member member = ledger.roster().join(self.id(), self.ip(), self.process()).orElseThrow();
    Deadline quiet = peers.quiet(System.nanoTime());
    long epoch = peers.nextEpoch(System.currentTimeMillis());
    List<Replica.Receipt> latest = ledger.replica().latest(self.id(), RESENT_RECEIPTS);
    if (!latest.isEmpty()) { // A crash may have come between their record and their receipts.
      herald.sendConfirmed(
          new Receipts(self.id(), self.ip(), self.process(), epoch, latest).notice());
    }
    if (!chosen) {
      return false;
    }
    Reign reign = new Reign(self, member, feed, herald, epoch, quiet);
    stay = new Stay(reign, new Work(plant, reign));
    bell.ring();
    LOG.info(
        "Leading as {} at {}, with epoch {}. topic={}",
        self.id(),
        choice.ip(),
        epoch,
        plant.topic().name());
    return true;
  }

  @Override
  public void committed(long group, @Nullable List<Stored> stored, List<Outcome> outcomes) {
    Stay current = stay;
    if (current != null && current.reign().feed == outcomes.get(0).delivery().feed()) {
      current.reign().hold(outcomes);
      if (stored == null) {
        current.work().sweep();
      } else if (group != 0) {
        current.work().take(Announcement.of(group, stored));
      }
    }
  }

  @Override
  public void hear(Notice notice) {
    boolean own = notice.text("process").equals(self.process());
    choice.hear(notice);
    pause.hear(notice);
    if (notice.type().equals(Pulse.TYPE) && own) {
      echo.accumulateAndGet(notice.number("number"), Math::max);
      echoed.ring();
    } else if (notice.type().equals(Pulse.TYPE)) {
      if (peers.hear(Pulse.of(notice), System.nanoTime())) {
        bell.ring(); // Only for news: each ring sends a pulse, which the others hear in turn.
      }
    } else if (notice.type().equals(Receipts.TYPE) && !own) {
      keep(Receipts.of(notice));
    }
  }

  private void keep(Receipts receipts) {
    peers.leading(receipts.process(), receipts.epoch(), System.nanoTime());
    synchronized (this) { // Not while a leadership begins or ends.
      Stay current = stay;
      boolean leading = current != null && current.reign().epoch > receipts.epoch();
      if (current != null && !leading) {
        current.reign().end();
      }
      plant.ledger().replica().keep(receipts.receipts(), receipts.node(), receipts.ip(), leading);
    }
  }

  @Override
  public void failOver(Notice fired) {
    peers.willFired(fired.text(Will.PROCESS), fired.number(Will.NUMBER));
    bell.ring();
  }

  @Override
  public Optional<String> hindrance() {
    Optional<String> hung = plant.calls().hindrance();
    if (hung.isPresent()) {
      return hung;
    }
    if (ledgerAway) {
      return Optional.of("the ledger is unavailable");
    }
    if (!informed || choice.isPending()) {
      return Optional.of("finding out who leads");
    }
    return chosen && stay == null && otherLeader().isPresent()
        ? Optional.of("waiting for the leader to hand over")
        : Optional.empty();
  }

  @Override
  public boolean wantsIntake() {
    return chosen || stay != null;
  }

  @Override
  public int prefetch() {
    return (int) Math.min(plant.topic().window(), plant.topic().maxBacklog());
  }

  @Override
  public @Nullable Work work() {
    return null; // No announcement reaches it by the broker.
  }

  @Override
  public int batches() {
    Stay current = stay;
    return current == null ? 0 : current.work().batches();
  }

  @Override
  public List<Presence> nodes() {
    List<Presence> nodes =
        new ArrayList<>(
            peers.presences(
                System.nanoTime(), isMine() ? "" : otherLeader().map(Pulse::process).orElse("")));
    nodes.removeIf(node -> node.id().equals(self.id())); // An earlier process of this node.
    nodes.add(
        new Presence(
            self.id(),
            choice.ip().toString(),
            isMine() ? Presence.Role.LEADER : Presence.Role.STANDBY,
            (long) batches(),
            0));
    return nodes;
  }

  @Override
  public void pause(boolean on) throws IOException, InterruptedException {
    pause.order(on);
    bell.ring();
  }

  @Override
  public void drain(Deadline deadline) throws InterruptedException {
    stopping = true;
    bell.ring();
    while (wantsIntake() && !deadline.passed()) {
      Thread.sleep(10);
    }
  }

  @Override
  public void stop(Deadline deadline) throws InterruptedException {
    stopping = true;
    if (thread != null) {
      thread.interrupt();
      Threads.join(thread, Duration.ofSeconds(3));
    }
    chosen = false;
    Stay current = stay;
    if (current != null) {
      abdicate(current);
    }
    try {
      plant.ledger().replica().forgetUnfinished(); // What the storer added after the abdication.
      herald.sendConfirmed(pulseNotice(0));
    } catch (IOException | DataAccessException | TransactionException e) {
      LOG.debug("The others will notice the silence", e);
    }
  }

  @Override
  public Optional<Leadership> leadership() {
    return Optional.of(this);
  }

  private Optional<Pulse> otherLeader() {
    return peers.live(System.nanoTime()).stream()
        .filter(Pulse::consuming)
        .max(Comparator.comparingLong(Pulse::epoch));
  }

  @Override
  public Optional<Leader> leader() {
    return isMine()
        ? Optional.of(new Leader(self.id(), choice.ip()))
        : otherLeader().map(node -> new Leader(node.node(), node.ip()));
  }

  @Override
  public boolean isMine() {
    return stay != null || (chosen && otherLeader().isEmpty());
  }

  @Override
  public Optional<Ip> pin() {
    return choice instanceof Pinned pinned ? Optional.of(pinned.pin()) : Optional.empty();
  }

  @Override
  public Optional<String> movePin(Ip ip) throws IOException, InterruptedException {
    ((Pinned) choice).move(ip);
    bell.ring();
    if (choice.ip().equals(ip)
        || peers.live(System.nanoTime()).stream()
            .anyMatch(node -> node.accepting() && node.ip().equals(ip))) {
      return Optional.empty();
    }
    String warning = "No live node has the address " + ip + ". Messages wait until one does.";
    LOG.warn("{} topic={}", warning, plant.topic().name());
    return Optional.of(warning);
  }

  @Override
  public String describe() {
    List<String> parts = new ArrayList<>();
    parts.add(
        isMine()
            ? "leader"
            : leader()
                .map(leader -> "standby behind " + leader)
                .orElse("standby, and nobody is consuming"));
    Stay current = stay;
    if (current != null && current.reign().held() >= prefetch()) {
      parts.add(
          "the window of "
              + prefetch()
              + " messages is full, so a stuck batch holds up the others");
    }
    choice.remark().ifPresent(parts::add);
    return String.join("; ", parts);
  }
}
