package io.baton.cluster.leader;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.broker.Notice;
import io.baton.broker.Will;
import io.baton.cluster.NodeIdentity;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Decides whether this node should consume the intake, from the pulses that all nodes send. It also
 * makes this node's own pulses.
 */
final class Election {
  /** Three of a leader's pulses in a row can be late before its lanes pause. */
  static final Duration PULSE_EVERY = Duration.ofMillis(250);

  /** Long enough to have heard every live node's pulse. */
  private static final Duration LISTEN = PULSE_EVERY.multipliedBy(4);

  final Peers peers;
  final LeaderChoice choice;
  final SharedPause pause;

  private final NodeIdentity self;
  private final Will will;
  private final BooleanSupplier able;
  private final BooleanSupplier leading;
  private final AtomicLong pulses = new AtomicLong();
  private volatile boolean chosen;
  private volatile boolean informed;

  /** The number of this node's latest pulse that has come back through its own queue. */
  private volatile long echo;

  /** No leader is chosen before this time, or before the awaited pulse has come back. */
  private Deadline listenUntil = Deadline.in(LISTEN);

  private long awaitedEcho = 1;

  /**
   * @param able whether this node could lead at once. The others make way for one that says so.
   * @param leading whether it leads now
   */
  Election(
      NodeIdentity self,
      LeaderChoice choice,
      SharedPause pause,
      Will will,
      BooleanSupplier able,
      BooleanSupplier leading) {
    this.self = self;
    this.choice = choice;
    this.pause = pause;
    this.will = will;
    this.able = able;
    this.leading = leading;
    peers = new Peers(self.lease());
  }

  /** Puts off the next decision, since this node may have missed the others' pulses. */
  void listenAgain() {
    listenUntil = Deadline.in(LISTEN);
    awaitedEcho = nextPulse();
  }

  /** Returns whether the result has changed. */
  boolean decide() {
    informed = listenUntil.passed() && echo >= awaitedEcho;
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
      chosen = chosen && leading.getAsBoolean() && isAccepting();
    }
    return chosen != before;
  }

  void withdraw() {
    chosen = false;
  }

  boolean isChosen() {
    return chosen;
  }

  /** Whether this node has heard enough to know who should lead. */
  boolean isInformed() {
    return informed && !choice.isPending();
  }

  boolean wantsIntake() {
    return chosen || leading.getAsBoolean();
  }

  private boolean isAccepting() {
    return able.getAsBoolean() && (informed || leading.getAsBoolean());
  }

  Optional<Pulse> otherLeader() {
    return peers.live(System.nanoTime()).stream()
        .filter(Pulse::consuming)
        .max(Comparator.comparingLong(Pulse::epoch));
  }

  /** A new pulse. Its epoch is that of the tenure in which this node may start messages, or 0. */
  Notice pulseNotice(long epoch) {
    Map<String, Object> news = new HashMap<>(choice.news());
    news.putAll(pause.news());
    return pulse(epoch).notice(news);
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

  /** Takes any node's pulse, and returns whether it may change who should lead. */
  boolean hear(Pulse pulse) {
    if (!pulse.process().equals(self.process())) {
      return peers.hear(pulse, System.nanoTime());
    }
    synchronized (this) {
      echo = Math.max(echo, pulse.number());
      notifyAll();
    }
    return false;
  }

  long nextPulse() {
    return pulses.get() + 1;
  }

  /** Whether this node has read its queue up to that pulse of its own. */
  boolean hasEchoed(long pulse) {
    return echo >= pulse;
  }

  /** Waits a short while for that pulse to come back. */
  synchronized void awaitEcho(long pulse) throws InterruptedException {
    Deadline deadline = Deadline.in(PULSE_EVERY);
    while (echo < pulse && !deadline.passed()) {
      NANOSECONDS.timedWait(this, deadline.nanosLeft());
    }
  }
}
