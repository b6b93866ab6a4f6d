package io.baton.dead;

import io.baton.broker.DeadQueue;
import io.baton.broker.DeadQueueLock;
import io.baton.broker.Topology;
import io.baton.config.Topic;
import io.baton.ledger.DeadCopies;
import io.baton.ledger.Ledger;
import io.baton.message.Envelope;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists and redrives dead messages. Both read the ledger's copies, and first pass through the queue
 * if that has changed in a way that the ledger cannot know of. While the database is away, both
 * work on the queue alone.
 */
public final class DeadLetterBrowser {
  /** What a look saw, and how many messages are dead. */
  public record Seen<T>(List<T> items, long total) {}

  /**
   * A queue of the expected length can still hold other messages, if a user has taken as many as
   * the broker has added. Up to this length, a pass is quick enough to make sure of it.
   */
  private static final int SHORT = 1000;

  private final Topic topic;
  private final DeadQueue queue;
  private final Ledger ledger;
  private final DeadCopies copies;

  public DeadLetterBrowser(Topic topic, DeadQueue queue, Ledger ledger) {
    this.topic = topic;
    this.queue = queue;
    this.ledger = ledger;
    this.copies = ledger.deadCopies();
  }

  /** Copies what the queue held before this ledger knew it, which a policy could otherwise drop. */
  public void copyUnknown() throws IOException, InterruptedException {
    Topology.Depth depth = queue.depth();
    if (depth.consumers() == 0 && depth.messages() > copies.countInQueue()) {
      try (DeadQueueLock lock = queue.lock()) {
        pass(lock, messages -> messages);
      }
    }
  }

  /** Keeps only the views, since bodies can be large. */
  public <T> Seen<T> list(int skip, int limit, Function<DeadCopies.Copy, T> view)
      throws IOException, InterruptedException {
    if (ledger.outage().cause().isPresent()) {
      return listQueue(skip, limit, view);
    }
    if (mayDiffer()) {
      try (DeadQueueLock lock = queue.lock()) {
        pass(lock, messages -> messages);
      }
    }
    List<T> items = new ArrayList<>();
    copies.page(skip, limit).forEach(id -> copies.read(id).map(view).ifPresent(items::add));
    return new Seen<>(items, copies.count());
  }

  private <T> Seen<T> listQueue(int skip, int limit, Function<DeadCopies.Copy, T> view)
      throws IOException, InterruptedException {
    List<T> items = new ArrayList<>();
    AtomicLong total = new AtomicLong();
    try (DeadQueueLock lock = queue.lock()) {
      lock.pass(
          messages -> {
            for (Envelope message : messages) {
              if (total.getAndIncrement() >= skip && items.size() < limit) {
                items.add(view.apply(new DeadCopies.Copy(message, message.body().length)));
              }
            }
            return messages;
          });
    }
    return new Seen<>(items, total.get());
  }

  private void pass(DeadQueueLock lock, DeadQueueLock.Visitor first)
      throws IOException, InterruptedException {
    new CopyingPass(copies, !topic.hasLeader(), first).run(lock);
    // What died meanwhile may have overfilled the queue unnoticed. A short lack is only a publish
    // that is still on its way.
    long expected = copies.countInQueue();
    Deadline deadline = Deadline.in(Duration.ofSeconds(1));
    while (queue.depth().messages() < expected) {
      if (deadline.passed()) {
        copies.keepAll();
        return;
      }
      Thread.sleep(50);
    }
  }

  /** With a leader, each node's ledger knows only what that node has done to the queue. */
  private boolean mayDiffer() throws IOException, InterruptedException {
    Topology.Depth depth = queue.depth();
    return topic.hasLeader()
        || depth.consumers() > 0
        || depth.messages() != copies.countInQueue()
        || (depth.messages() > 0 && depth.messages() <= SHORT && !queue.hasAlarm());
  }

  /**
   * Moves the chosen messages to the intake, oldest first, and returns their number. Any that die
   * again meanwhile are not taken a second time.
   */
  public int redrive(Predicate<Envelope> chosen) throws IOException, InterruptedException {
    Redrive redrive = new Redrive();
    try (DeadQueueLock lock = queue.lock()) {
      if (ledger.outage().cause().isPresent()) {
        lock.pass(messages -> redrive.moveOut(messages, chosen));
        return redrive.result();
      }
      pass(lock, messages -> messages); // Even a queue of the expected length may hold others.
      Set<String> onlyInQueue = new HashSet<>(); // Their bodies were too large to copy.
      for (String id : copies.page(0, Integer.MAX_VALUE)) {
        Optional<DeadCopies.Copy> copy = copies.read(id);
        if (copy.isPresent() && !copy.get().isWhole()) {
          onlyInQueue.add(id);
        } else if (copy.isPresent()
            && chosen.test(copy.get().message())
            && redrive.move(copy.get().message())) {
          copies.redriven(id);
        }
      }
      if (redrive.moved > 0 || !onlyInQueue.isEmpty()) {
        pass(
            lock,
            messages ->
                redrive.moveOut(
                    messages, one -> onlyInQueue.contains(one.deadId()) && chosen.test(one)));
      }
    }
    return redrive.result();
  }

  /** Stops moving at the first message that the intake does not take, to keep their order. */
  private final class Redrive {
    private int moved;
    private @Nullable IOException failure;

    boolean move(Envelope message) throws InterruptedException {
      try {
        if (failure == null) {
          queue.revive(message);
          moved++;
        }
      } catch (IOException e) {
        failure = e;
      }
      return failure == null;
    }

    /** Returns those that stay. */
    List<Envelope> moveOut(List<Envelope> messages, Predicate<Envelope> chosen)
        throws InterruptedException {
      List<Envelope> staying = new ArrayList<>();
      for (Envelope message : messages) {
        if (!chosen.test(message) || !move(message)) {
          staying.add(message);
        }
      }
      return staying;
    }

    int result() throws IOException {
      if (failure != null) { // Without the cause, which would be all that the operator is shown.
        throw new IOException(Text.cause(failure) + ". Redriven until then: " + moved);
      }
      return moved;
    }
  }
}
