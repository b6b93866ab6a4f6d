package io.baton.dead;

import io.baton.config.Topic;
import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Moves dead messages to the intake, in their order. Those of different batches share a wait for
 * the broker's confirms. It stops when the intake does not take one, so that nothing of that one's
 * batch can overtake it.
 */
final class Redrive {
  private static final Duration LOG_EVERY = Duration.ofSeconds(10);

  private final Topic topic;
  private final Identity identity;
  private final Destination destination;
  private final IntConsumer progress;
  private final AtomicInteger moved = new AtomicInteger();
  private Deadline nextLog = Deadline.in(LOG_EVERY);
  private @Nullable IOException failure;

  /** The intake, or nowhere. It tells of each message that it has taken. */
  interface Destination {
    void take(List<Envelope> messages, Consumer<Envelope> taken)
        throws IOException, InterruptedException;
  }

  Redrive(Topic topic, Destination destination, IntConsumer progress) {
    this.topic = topic;
    this.destination = destination;
    this.progress = progress;
    identity = topic.identity();
  }

  /** Returns the dead ids of those that it has moved. */
  Set<String> move(List<Envelope> messages) throws InterruptedException {
    Set<String> taken = new HashSet<>();
    List<Envelope> run = new ArrayList<>();
    Set<String> batches = new HashSet<>();
    for (Envelope message : messages) {
      // Those whose ids cannot be read may all be of one batch.
      String batch = identity.idsOfDead(message).map(Ids::batch).orElse("");
      if (batches.contains(batch)) {
        send(run, taken);
        run.clear();
        batches.clear();
      }
      run.add(message);
      batches.add(batch);
    }
    send(run, taken);
    if (nextLog.passed()) {
      nextLog = Deadline.in(LOG_EVERY);
      LoggerFactory.getLogger(Redrive.class)
          .info("{} messages have left the dead queue so far. topic={}", moved(), topic.name());
    }
    return taken;
  }

  private void send(List<Envelope> run, Set<String> taken) throws InterruptedException {
    try {
      if (failure == null && !run.isEmpty()) {
        destination.take(
            run,
            message -> {
              taken.add(message.deadId());
              progress.accept(moved.incrementAndGet());
            });
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  /** Returns those that stay. */
  List<Envelope> moveOut(List<Envelope> messages, Predicate<Envelope> chosen)
      throws InterruptedException {
    Set<String> taken = move(messages.stream().filter(chosen).toList());
    return messages.stream().filter(message -> !taken.contains(message.deadId())).toList();
  }

  boolean hasFailed() {
    return failure != null;
  }

  int moved() {
    return moved.get();
  }

  int result() throws IOException {
    if (failure != null) { // Without the cause, which would be all that the operator is shown.
      throw new IOException(Text.cause(failure) + ". Redriven until then: " + moved());
    }
    return moved();
  }
}
