package io.baton.dead;

import io.baton.broker.DeadQueue;
import io.baton.broker.DeadQueueLock;
import io.baton.broker.Topology;
import io.baton.config.Topic;
import io.baton.ledger.DeadCopies;
import io.baton.ledger.Ledger;
import io.baton.message.Envelope;
import io.baton.support.Problems;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Puts messages in the dead queue, and has the ledger keep those that the queue would lose. */
public final class DeadLetters {
  static final Duration TIDY_EVERY = Duration.ofSeconds(5);

  private final Topic topic;
  private final DeadQueue queue;
  private final Ledger ledger;
  private final DeadCopies copies;
  private final BooleanSupplier policyMayDrop;

  /**
   * @param policyMayDrop whether a policy is known under which the queue drops or expires messages
   */
  public DeadLetters(Topic topic, DeadQueue queue, Ledger ledger, BooleanSupplier policyMayDrop) {
    this.topic = topic;
    this.queue = queue;
    this.ledger = ledger;
    this.copies = ledger.deadCopies();
    this.policyMayDrop = policyMayDrop;
  }

  public String topic() {
    return topic.name();
  }

  /**
   * Returns once the queue has confirmed the message. If the queue does not take it, a shared
   * ledger keeps it for the time being, so that an alarm or a full queue holds up nothing else.
   */
  public void put(Envelope message, String reason) throws IOException, InterruptedException {
    Envelope dead = queue.deadForm(message, reason);
    tryLedger(() -> copies.add(List.of(dead)));
    try {
      send(dead, () -> {});
    } catch (IOException e) {
      AtomicBoolean kept = new AtomicBoolean();
      tryLedger(() -> kept.set(!topic.hasLeader() && copies.keepUnsent(dead.deadId())));
      if (!kept.get()) {
        tryLedger(() -> copies.remove(dead.deadId()));
        throw e;
      }
    }
  }

  /** One at a time, so that each sees what it alone has done to the queue's depth. */
  private synchronized void send(Envelope dead, Runnable onConfirm)
      throws IOException, InterruptedException {
    BooleanSupplier passed = queue.watchForPass();
    Topology.Depth before = queue.depth();
    try {
      queue.put(List.of(dead));
    } catch (IOException e) {
      ledger
          .problems()
          .note(
              Problems.Kind.DEAD_QUEUE,
              "The dead queue takes no messages: " + Text.cause(e),
              TIDY_EVERY.multipliedBy(2));
      throw e;
    }
    onConfirm.run();
    if (policyMayDrop.getAsBoolean() || (mayHaveDropped(before) && !passed.getAsBoolean())) {
      tryLedger(copies::keepAll);
    }
  }

  /** A queue that confirms a message and does not grow by it has dropped another to make room. */
  private boolean mayHaveDropped(Topology.Depth before) throws InterruptedException {
    try {
      Topology.Depth after = queue.depth();
      boolean unread = before.consumers() == 0 && after.consumers() == 0;
      return unread && after.messages() > 0 && after.messages() <= before.messages();
    } catch (IOException e) {
      return false; // The queue has the message. A full one shows itself again with the next.
    }
  }

  /** Whether the queue has lately not taken one. */
  boolean wereRefused() {
    return ledger.problems().has(Problems.Kind.DEAD_QUEUE);
  }

  /** Offers the queue what it has not taken, and forgets old copies of what users took from it. */
  public void tidy(Duration retention) throws IOException, InterruptedException {
    if (policyMayDrop.getAsBoolean()) {
      copies.keepAll();
    }
    copies.purge(retention, queue.depth().equals(new Topology.Depth(0, 0)));
    if (copies.firstUnsent().isPresent()) {
      DeadQueueLock lock = queue.lock(); // So that no other node sends or redrives them too.
      try (lock) {
        for (var next = copies.firstUnsent(); next.isPresent(); next = copies.firstUnsent()) {
          Envelope dead = next.get().message();
          send(dead, () -> copies.sent(dead.deadId()));
        }
      }
    }
  }

  /** The queue alone will do while the database fails, as long as no policy makes it drop. */
  private void tryLedger(Runnable write) {
    try {
      write.run();
    } catch (DataAccessException e) {
      ledger.noteIfRefusal(e);
      LoggerFactory.getLogger(DeadLetters.class).debug("Could not write a dead message's copy", e);
    }
  }
}
