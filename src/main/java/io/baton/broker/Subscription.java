package io.baton.broker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.support.Bell;
import io.baton.support.Deadline;
import io.baton.support.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a queue consumed for as long as that is wanted, with a new feed after each that ends. */
public final class Subscription {
  private static final long CHECK_MILLIS = 250;

  /** At most one new feed in this time, since each may bring a whole prefetch again. */
  private static final Duration REOPEN = Duration.ofMillis(500);

  private static final int MAX_REFUSALS = 3;

  /** What must be done before each feed opens. */
  public interface Preparation {
    void run() throws IOException, InterruptedException;

    /** The broker is there, and has refused several consumers of the queue in a row. */
    default void refused() throws IOException, InterruptedException {}
  }

  /** How much the broker may send ahead. */
  public record Window(int messages, long bytes) {}

  private final Broker broker;
  private final String queue;
  private final Window window;
  private final Preparation preparation;
  private final BooleanSupplier wanted;
  private final Bell bell = new Bell();
  private volatile @Nullable Feed feed;
  private @Nullable Thread thread;
  private int refusals;

  public Subscription(
      Broker broker, String queue, Window window, Preparation preparation, BooleanSupplier wanted) {
    this.broker = broker;
    this.queue = queue;
    this.window = window;
    this.preparation = preparation;
    this.wanted = wanted;
  }

  public String queue() {
    return queue;
  }

  public boolean isConsuming() {
    Feed current = feed;
    return current != null && current.isOpen();
  }

  /** Looks at once whether it is wanted. */
  public void reconsider() {
    bell.ring();
  }

  synchronized void start(Consumer<Delivery> receiver) {
    if (thread == null) {
      thread = Threads.start(queue, () -> keep(receiver));
    }
  }

  synchronized void stop() {
    if (thread != null) {
      thread.interrupt();
      Threads.join(thread, Duration.ofSeconds(5));
      thread = null;
    }
  }

  private void keep(Consumer<Delivery> receiver) throws InterruptedException {
    Deadline nextOpen = Deadline.now();
    try {
      while (!Thread.currentThread().isInterrupted()) {
        if (!wanted.getAsBoolean()) {
          drop();
          broker.outage().recovered(this);
        } else if (!isConsuming()) {
          drop();
          NANOSECONDS.sleep(nextOpen.nanosLeft());
          nextOpen = Deadline.in(REOPEN);
          open(receiver);
        }
        bell.await(CHECK_MILLIS);
      }
    } finally {
      Thread.interrupted(); // Closing must not be cut short.
      drop();
      broker.outage().recovered(this);
    }
  }

  private void open(Consumer<Delivery> receiver) throws InterruptedException {
    Feed opened = null;
    try {
      if (refusals >= MAX_REFUSALS) {
        refusals = 0;
        preparation.refused();
      }
      preparation.run();
      opened = new Feed(broker, queue, window.bytes());
      opened.consume(queue, window.messages(), receiver, bell::ring);
      feed = opened;
      refusals = 0;
      broker.outage().recovered(this);
    } catch (IOException | TimeoutException | RuntimeException e) {
      broker.outage().failed(this, e);
      if (opened != null) {
        refusals++;
        opened.close();
      }
    }
  }

  private void drop() {
    Feed ended = feed;
    feed = null;
    if (ended != null) {
      ended.close();
    }
  }
}
