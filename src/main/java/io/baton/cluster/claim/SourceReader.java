package io.baton.cluster.claim;

import io.baton.broker.SourceQueue;
import io.baton.config.Topic;
import io.baton.ledger.IntakeState;
import io.baton.ledger.Ledger;
import io.baton.ledger.model.Member;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Makes one member the reader of a source queue, which has no single active consumer to do that.
 * The ledger names the reader, and it stays so until it lets go or is expelled.
 */
public final class SourceReader implements SourceQueue.Turn, AutoCloseable {
  private static final Duration LOOK_EVERY = Duration.ofMillis(200);

  private final Ledger ledger;
  private final Duration lease;
  private final Supplier<ClaimStrategy.@Nullable Active> active;
  private final Loop loop;
  private BooleanSupplier able = () -> false;
  private Runnable onChange = () -> {};

  /** The member that the ledger may name, since an answer can be lost. */
  private @Nullable Member asked;

  private volatile @Nullable ClaimTenure reading;
  private volatile boolean inherited;

  /** A reader outlasts this much of an outage, since closing its feed would count as a delivery. */
  private Deadline patience = Deadline.now();

  SourceReader(
      Topic topic,
      Ledger ledger,
      Duration lease,
      Supplier<ClaimStrategy.@Nullable Active> active,
      Scheduler scheduler) {
    this.ledger = ledger;
    this.lease = lease;
    this.active = active;
    loop = scheduler.loop(topic.id("reader"), this::step);
  }

  /**
   * Begins to offer this node as the reader.
   *
   * @param able whether it could consume now
   * @param onChange runs when it has become the reader, or has ceased to be
   */
  public void start(BooleanSupplier able, Runnable onChange) {
    this.able = able;
    this.onChange = onChange;
    loop.start();
  }

  private Duration step() {
    ClaimStrategy.Active current = active.get();
    ClaimTenure tenure = current == null || !able.getAsBoolean() ? null : current.tenure();
    if (tenure != null && tenure.isFresh()) {
      patience = Deadline.in(lease);
    }
    try {
      if (asked != null
          && (tenure == null || !asked.equals(tenure.member()) || patience.passed())) {
        letGo();
      } else if (reading == null && tenure != null && tenure.isFresh() && mayBeFree(tenure)) {
        asked = tenure.member();
        IntakeState.Reading outcome = ledger.intake().readIfFree(asked);
        inherited = outcome == IntakeState.Reading.SUCCESSOR;
        if (outcome == IntakeState.Reading.TAKEN) {
          asked = null;
        } else {
          reading = tenure;
          onChange.run();
        }
      }
    } catch (DataAccessException e) {
      ledger.noteIfRefusal(e);
      LoggerFactory.getLogger(SourceReader.class).debug("Could not settle who reads", e);
    }
    return LOOK_EVERY;
  }

  private boolean mayBeFree(ClaimTenure tenure) {
    return ledger
        .lastRoll()
        .filter(roll -> roll.reader() != tenure.member().id() && roll.has(roll.reader()))
        .isEmpty();
  }

  /** The next reader waits for this one's feed to close, so nothing here has to. */
  private void letGo() {
    reading = null;
    onChange.run();
    if (asked != null) {
      ledger.intake().stopReading(asked);
      asked = null;
    }
  }

  @Override
  public boolean isMine() {
    return reading != null;
  }

  @Override
  public boolean isFresh() {
    ClaimTenure tenure = reading;
    return tenure != null && tenure.isFresh();
  }

  @Override
  public boolean isInherited() {
    return inherited;
  }

  @Override
  public void close() {
    loop.stopAfterRun(Duration.ofSeconds(1));
    if (ledger.outage().cause().isEmpty()) {
      letGo();
    }
  }
}
