package io.baton.broker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import io.baton.broker.OnwardChannel.Publish;
import io.baton.support.Deadline;
import io.baton.support.Scheduler;
import io.baton.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpException;

/** One connection for a handler's publishes, opened when needed, with a channel for each call. */
final class OnwardLink {
  /** The wait ends this much early, or the call's timeout would hide the cause. */
  private static final Duration MARGIN = Duration.ofMillis(100);

  /** How long after the deadline a late answer still saves its channel from being closed. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  /** Where the connection comes from. */
  interface Source {
    Lease open() throws IOException, TimeoutException;
  }

  /** A connection, and how to give it up. */
  record Lease(Connection connection, Runnable release) {}

  private static final class Session {
    final Lease lease;
    final Deque<OnwardChannel> idle = new ConcurrentLinkedDeque<>();
    volatile @Nullable String alarm;

    Session(Lease lease) {
      this.lease = lease;
      lease.connection().addBlockedListener(reason -> alarm = reason, () -> alarm = null);
    }

    boolean isOpen() {
      return lease.connection().isOpen();
    }
  }

  private final Source source;
  private final Scheduler scheduler;
  private volatile @Nullable Session session;

  OnwardLink(Source source, Scheduler scheduler) {
    this.source = source;
    this.scheduler = scheduler;
  }

  /**
   * Returns once a queue has confirmed the message. Another thread does the work, since neither a
   * timeout nor an interrupt ends a write to a broker that has stopped reading.
   */
  void publish(Publish publish, Deadline deadline) throws Exception {
    requireNoAlarm(); // Each attempt would leave another copy in the socket.
    long left = deadline.nanosLeft();
    if (left <= 0) {
      throw new TimeoutException("The topic's timeout had passed before the publish could begin");
    }
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    scheduler.execute("baton.onward", () -> attempt(publish, deadline, outcome));
    try {
      outcome.get(left - Math.min(MARGIN.toNanos(), left / 10), NANOSECONDS);
    } catch (ExecutionException e) {
      throw (Exception) requireNonNull(e.getCause());
    } catch (TimeoutException e) {
      requireNoAlarm();
      if (isConnected()) {
        throw new TimeoutException(
            "The broker did not confirm a message for %s within the topic's timeout"
                .formatted(publish.address()));
      }
      throw new BrokerUnavailableException("The broker did not answer within the topic's timeout");
    } finally {
      outcome.cancel(false);
    }
  }

  private boolean isConnected() {
    Session current = session;
    return current != null && current.isOpen();
  }

  private void requireNoAlarm() throws BrokerUnavailableException {
    Session current = session;
    String alarm = current != null && current.isOpen() ? current.alarm : null;
    if (alarm != null) {
      throw new BrokerUnavailableException(
          "The broker has an alarm, and takes no messages until it ends: " + Text.oneLine(alarm));
    }
  }

  private void attempt(Publish publish, Deadline deadline, CompletableFuture<Void> outcome)
      throws InterruptedException {
    Session used;
    OnwardChannel channel;
    try {
      used = connect(outcome);
      channel = takeChannel(used);
    } catch (IOException | TimeoutException | AmqpException | ShutdownSignalException e) {
      outcome.completeExceptionally(
          new BrokerUnavailableException("The broker cannot be reached: " + Text.cause(e)));
      return;
    } catch (RuntimeException e) {
      outcome.completeExceptionally(e);
      return;
    }
    try {
      if (!outcome.isDone()) { // The batch may have gone on by now.
        channel.send(publish).get(deadline.nanosLeft() + GRACE.toNanos(), NANOSECONDS);
      }
      used.idle.push(channel);
      outcome.complete(null);
    } catch (ExecutionException refused) {
      used.idle.push(channel);
      outcome.completeExceptionally(requireNonNull(refused.getCause()));
    } catch (TimeoutException | RuntimeException e) {
      outcome.completeExceptionally(e);
      channel.close(); // Its next answer could be taken for another message's.
    }
  }

  private static OnwardChannel takeChannel(Session session) throws IOException {
    for (var channel = session.idle.poll(); channel != null; channel = session.idle.poll()) {
      if (channel.isOpen()) {
        return channel;
      }
    }
    return new OnwardChannel(session.lease.connection());
  }

  private synchronized Session connect(CompletableFuture<Void> outcome)
      throws IOException, TimeoutException {
    Session current = session;
    if (current == null || !current.isOpen()) {
      if (outcome.isDone()) { // Calls that gave up while they queued here must not each try.
        throw new TimeoutException();
      }
      close();
      current = new Session(source.open());
      session = current;
    }
    return current;
  }

  void close() {
    Session current = session;
    session = null;
    if (current != null) {
      current.lease.release().run();
    }
  }
}
