package io.baton.dead;

import io.baton.broker.DeadQueue;
import io.baton.broker.DeadQueueLock;
import io.baton.broker.Topology;
import io.baton.config.Topic;
import io.baton.ledger.DeadCopies;
import io.baton.ledger.Ledger;
import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.support.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists, corrects, redrives and deletes dead messages. Listing and redriving read the ledger's
 * copies, and first pass through the queue if that has changed in a way that the ledger cannot know
 * of. While the database is away, both work on the queue alone.
 */
public final class DeadLetterBrowser {
  /** What a look saw, and how many messages are dead. */
  public record Seen<T>(List<T> items, long total) {}

  /**
   * A queue of the expected length can still hold other messages, if a user has taken as many as
   * the broker has added. Up to this length, a pass is quick enough to make sure of it.
   */
  private static final int SHORT = 1000;

  /** How long a listing waits for another call to let go of the queue. */
  private static final Duration LIST_PATIENCE = Duration.ofSeconds(2);

  private final Topic topic;
  private final DeadQueue queue;
  private final Ledger ledger;
  private final DeadCopies copies;
  private volatile @Nullable Redrive running;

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
    if (running == null && mayDiffer()) {
      try (DeadQueueLock lock = lockUnlessBusy()) {
        if (lock != null) {
          pass(lock, messages -> messages);
        }
      }
    }
    List<T> items = new ArrayList<>();
    copies.page(skip, limit).forEach(id -> copies.read(id).map(view).ifPresent(items::add));
    return new Seen<>(items, copies.count());
  }

  /** Whoever has the queue brings a shared ledger's copies in line, so they will do for a list. */
  private @Nullable DeadQueueLock lockUnlessBusy() throws IOException, InterruptedException {
    if (topic.hasLeader()) {
      return queue.lock();
    }
    try {
      return queue.lock(LIST_PATIENCE);
    } catch (DeadQueueLock.Busy e) {
      return null;
    }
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
  public int redrive(Predicate<Envelope> chosen, IntConsumer progress)
      throws IOException, InterruptedException {
    Redrive redrive = new Redrive(topic, queue::revive, progress);
    try (DeadQueueLock lock = queue.lock()) {
      running = redrive;
      try {
        if (ledger.outage().cause().isPresent()) {
          lock.pass(messages -> redrive.moveOut(messages, chosen));
        } else {
          moveCopies(lock, redrive, chosen);
        }
      } finally {
        running = null;
      }
    }
    return redrive.result();
  }

  /** Removes the chosen messages for good, and returns their number. */
  public int delete(Predicate<Envelope> chosen, IntConsumer progress)
      throws IOException, InterruptedException {
    Redrive nowhere = new Redrive(topic, List::forEach, progress);
    try (DeadQueueLock lock = queue.lock()) {
      moveCopies(lock, nowhere, chosen);
    }
    return nowhere.result();
  }

  /** Replaces a body in the ledger and in the queue. Returns false if the message is not dead. */
  public boolean correct(String deadId, byte[] body) throws IOException, InterruptedException {
    try (DeadQueueLock lock = queue.lock()) {
      if (copies.look(deadId, false).isEmpty()) {
        return false;
      }
      DeadQueueLock.Visitor replacing =
          messages ->
              messages.stream()
                  .map(
                      one ->
                          one.deadId().equals(deadId) ? new Envelope(one.properties(), body) : one)
                  .toList();
      // If the queue does not take the new body, the pass fails, and both keep the old one.
      new CopyingPass(copies, false, replacing).run(lock);
      copies.correct(deadId, body);
      return copies.look(deadId, false).isPresent();
    }
  }

  /** The dead ids of the newest messages with this msgID. It makes no pass. */
  public List<String> withMsgId(String msgId, int limit) {
    noteIds();
    return msgId.isEmpty() ? List.of() : copies.withMsgId(msgId, limit);
  }

  /** Brings the index of msgIDs up to date. */
  void noteIds() {
    Identity identity = topic.identity();
    while (copies.noteIds(message -> identity.idsOfDead(message).map(Ids::msgId).orElse(""))) {
      if (Thread.currentThread().isInterrupted()) {
        return;
      }
    }
  }

  private void moveCopies(DeadQueueLock lock, Redrive redrive, Predicate<Envelope> chosen)
      throws IOException, InterruptedException {
    pass(lock, messages -> messages); // Even a queue of the expected length may hold others.
    Set<String> onlyInQueue = new HashSet<>(); // Their bodies were too large to copy.
    for (List<String> part : copies.inParts()) {
      List<Envelope> whole = new ArrayList<>();
      for (DeadCopies.Copy copy :
          redrive.hasFailed() ? List.<DeadCopies.Copy>of() : copies.read(part)) {
        if (!copy.isWhole()) {
          onlyInQueue.add(copy.message().deadId());
        } else if (chosen.test(copy.message())) {
          whole.add(copy.message());
        }
      }
      copies.redriven(List.copyOf(redrive.move(whole)));
    }
    if (redrive.moved() > 0 || !onlyInQueue.isEmpty()) {
      pass(
          lock,
          messages ->
              redrive.moveOut(
                  messages, one -> onlyInQueue.contains(one.deadId()) && chosen.test(one)));
    }
  }

  /** How many messages the redrive that runs on this node has moved so far. Null if none runs. */
  public @Nullable Integer redriving() {
    Redrive redrive = running;
    return redrive == null ? null : redrive.moved();
  }
}
