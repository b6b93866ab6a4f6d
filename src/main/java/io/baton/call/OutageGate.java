package io.baton.call;

import io.baton.lane.Lane;
import io.baton.lane.Lanes;
import io.baton.lane.Turn;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** In an outage, holds an engine's lanes back, and lets one through now and then as a probe. */
public final class OutageGate implements Loop.Step {

  private static final Duration LOOK_EVERY = Duration.ofMillis(50);

  /** This many probes in a row may take messages that have not failed, at the shortest gap. */
  private static final int QUICK_PROBES = 32;

  /** The gaps between probes, which double from 250 ms to 4 s. The first comes at once. */
  private static final class Schedule {
    private int doublings;
    private Deadline next = Deadline.now();

    /** The doubling begins after this many probes. */
    Schedule(int quick) {
      doublings = -quick;
    }

    void probed() {
      next = Deadline.in(Duration.ofMillis(250L << Math.max(0, Math.min(4, doublings++))));
    }
  }

  private final HandlerHealth health;
  private final Lanes lanes;
  private final Runnable wake;

  /** The lane that is on its way to the handler as the probe. */
  private @Nullable Lane probe;

  private Schedule any = new Schedule(0);

  /** Probes with bad messages must not lengthen the wait of one that has not failed. */
  private Schedule untried = new Schedule(QUICK_PROBES);

  private int outage;

  /**
   * @param wake has {@link #run} run without its pause
   */
  public OutageGate(Handler handler, Lanes lanes, Runnable wake) {
    this.health = handler.health();
    this.lanes = lanes;
    this.wake = wake;
  }

  /** Begins to listen for the end of an outage, in place of the last engine's gate. */
  public void start() {
    health.onRecovery(wake);
  }

  /** Whether the turn may go on to the handler now. */
  boolean admits(Turn turn) {
    return !health.isInOutage() || isProbe(turn.lane());
  }

  private synchronized boolean isProbe(Lane lane) {
    return lane.equals(probe);
  }

  /** Gives a turn that was not admitted back to its lane, until a probe or the outage's end. */
  void hold(Turn turn) {
    lanes.hold(turn);
    wake.run();
  }

  /** Is told of each call that begins. */
  void calling(Turn turn) {
    if (health.isDown()) {
      synchronized (this) {
        if (isProbe(turn.lane())) {
          probe = null;
          any.probed();
          if (!turn.hasFailed()) {
            untried.probed();
          }
        }
      }
    }
  }

  /** Is told of a turn that has ended. If it was the probe and made no call, another follows. */
  void ended(Lane lane) {
    if (health.isDown()) {
      synchronized (this) {
        probe = isProbe(lane) ? null : probe;
      }
    }
  }

  /** Whether a relieved node, which has no run of bad messages to get past, should probe now. */
  public synchronized boolean isLoanDue() {
    return health.isInOutage() && any.next.passed();
  }

  /** Whether a message that has not failed would be tried now. */
  private boolean isProbeDue() {
    return health.isInOutage() && (any.next.passed() || untried.next.passed());
  }

  /** Counts a probe that could not be made. */
  public synchronized void missedProbe() {
    any.probed();
    untried.probed();
  }

  /** Begins the probes afresh, since the service may well be back. */
  public synchronized void probeSoon() {
    any = new Schedule(0);
    untried = new Schedule(0);
  }

  @Override
  public synchronized Duration run() {
    if (outage != health.outages() || !health.isInOutage()) {
      outage = health.outages();
      probe = null;
      any = new Schedule(0);
      untried = new Schedule(QUICK_PROBES);
    }
    if (!health.isInOutage()) {
      lanes.releaseHeld();
      return Loop.UNTIL_WOKEN;
    }
    if (probe == null && isProbeDue()) {
      probe = lanes.releaseProbe(any.next.passed());
    }
    return LOOK_EVERY;
  }
}
