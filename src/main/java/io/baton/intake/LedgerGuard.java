package io.baton.intake;

import io.baton.broker.LedgerMarks;
import io.baton.config.Topic;
import io.baton.ledger.Ledger;
import io.baton.support.Refusal;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Keeps a new or wrong ledger from taking the intake while the last one holds a backlog, which
 * newer messages would overtake. The broker is told before a ledger gains messages, and again when
 * it has none left. So after a crash it errs only towards refusing.
 */
public final class LedgerGuard {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerGuard.class);

  private final Topic topic;
  private final Ledger ledger;
  private final LedgerMarks marks;
  private final String process;

  /** False with a leader, whose unfinished messages are the broker's. */
  private volatile boolean enabled;

  /** What this node last told the broker, or null if another node may have told it otherwise. */
  private @Nullable Boolean told;

  public LedgerGuard(Topic topic, Ledger ledger, LedgerMarks marks, String process) {
    this.topic = topic;
    this.ledger = ledger;
    this.marks = marks;
    this.process = process;
  }

  /**
   * Makes this node's ledger the one that the broker remembers.
   *
   * @throws Refusal if another ledger may hold unfinished messages
   */
  public void admit() throws IOException, InterruptedException {
    if (topic.settings().startAfresh()) {
      LOG.warn(
          "{} is set, so any ledger may take the intake. Remove it after this start.",
          topic.setting("start-afresh"));
    }
    try {
      boolean unfinished = marks.isMarkedUnfinished();
      if (topic.hasLeader() ? unfinished : !marks.rememberIfFirst(ledger.id())) {
        replaceLastLedger(unfinished);
      }
      enabled = !topic.hasLeader();
    } catch (IOException e) {
      if (!LedgerMarks.isForbidden(e)) {
        throw e;
      }
      LOG.warn(
          "The broker cannot remember the ledger, so a start on an empty database will not be refused. Give this user configure, write and read on {}*. topic={}",
          topic.id("ledger"),
          topic.name());
    }
  }

  private void replaceLastLedger(boolean unfinished) throws IOException, InterruptedException {
    if (unfinished && !topic.settings().startAfresh()) {
      throw new Refusal(
          "The topic "
              + topic.name()
              + " last ran on another ledger, which may hold unfinished messages. Newer ones would overtake them.",
          "Point spring.datasource.url at that ledger, and run it with the strategy claim. To give its messages up, start once with "
              + topic.setting("start-afresh")
              + "=true.");
    }
    LOG.warn(
        "The topic last ran on another ledger, {}. The ids that it had finished are unknown here, so a repeat of one is handled again. topic={}",
        unfinished
            ? "whose unfinished messages are given up"
            : "which was left with nothing unfinished",
        topic.name());
    marks.forget();
    if (!topic.hasLeader()) {
      marks.rememberIfFirst(ledger.id());
    }
  }

  /** Tells the broker that the ledger has unfinished messages, whatever it was told before. */
  public synchronized void sawUnfinished() throws IOException, InterruptedException {
    tell(true);
  }

  /** Called before each group is stored. A feed's first may follow another node's word. */
  synchronized void beforeStoring(boolean firstOfFeed) throws IOException, InterruptedException {
    if (firstOfFeed || !Boolean.TRUE.equals(told)) {
      tell(true);
    }
  }

  /**
   * As {@link #clearIfDrained}, but asks the ledger nothing while another node is known to be
   * there.
   */
  void clearWhileIdle(boolean isStorer) throws InterruptedException {
    if (isStorer || ledger.lastRoll().filter(roll -> roll.leases().size() > 1).isEmpty()) {
      clearIfDrained(isStorer);
    }
  }

  /**
   * Tells the broker if nothing is unfinished. The caller stores nothing meanwhile, and no other
   * node can either: this one is the storer, or the only member.
   */
  public synchronized void clearIfDrained(boolean isStorer) throws InterruptedException {
    try {
      if (enabled
          && !Boolean.FALSE.equals(told)
          && (isStorer
              || ledger.roster().leases().stream()
                  .allMatch(lease -> lease.process().equals(process)))
          && ledger.reports().counts().waiting() == 0
          && !ledger.deadCopies().hasKept()) {
        tell(false);
      }
    } catch (IOException | DataAccessException e) {
      LOG.debug("Could not tell the broker that the ledger is drained", e);
    }
  }

  /** At a clean stop, once this node has left. Other nodes may have stored since its last word. */
  public synchronized void leave() throws InterruptedException {
    told = null;
    if (ledger.outage().cause().isEmpty()) {
      clearIfDrained(false);
    }
  }

  private void tell(boolean unfinished) throws IOException, InterruptedException {
    if (enabled) {
      told = null;
      if (unfinished) {
        marks.rememberIfFirst(ledger.id()); // The broker may have lost it since the start.
      }
      marks.markUnfinished(unfinished);
      told = unfinished;
    }
  }
}
