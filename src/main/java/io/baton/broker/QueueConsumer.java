package io.baton.broker;

import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.MemoryPool;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a queue consumed for as long as that is wanted, with a new feed after each that ends. */
public final class QueueConsumer {
  private static final Duration CHECK_EVERY = Duration.ofMillis(250);

  /** At most one new feed in this time, since each may bring a whole prefetch again. */
  private static final Duration REOPEN = Duration.ofMillis(500);

  private static final int MAX_REFUSALS = 3;

  /** What must be done before each feed opens. */
  public interface Preparation {
    void run() throws IOException, InterruptedException;

    /** The broker is there, and has refused several consumers of the queue in a row. */
    default void refused() throws IOException, InterruptedException {}

    /** Whether the open feed has failed to bring a message that the queue has confirmed. */
    default boolean isMissingMessage(Feed feed) throws InterruptedException {
      return false;
    }

    /**
     * That was so for several feeds in a row, which brought nothing at all. A queue that is
     * declared while a cluster's member is cut off delivers nothing through that member until it
     * restarts.
     */
    default void silent() throws IOException, InterruptedException {}

    /** Asked once more when the connection stands, since making it can take seconds. */
    default boolean mayConsume() {
      return true;
    }

    /** Whether to ask the broker to keep other consumers out. */
    default boolean exclusive() {
      return false;
    }

    /** Returns true for a failure to open that is no outage, and that it has dealt with. */
    default boolean explains(Exception failure) {
      return false;
    }
  }

  /**
   * How much the broker may send ahead.
   *
   * @param bytes null for messages so few and small that the topics can share a connection for them
   */
  public record Window(int messages, @Nullable MemoryPool bytes) {}

  private final Broker broker;
  private final String queue;
  private final Window window;
  private final Preparation preparation;
  private final BooleanSupplier wanted;
  private final Loop loop;
  private volatile Consumer<Delivery> receiver = delivery -> {};
  private Deadline nextOpen = Deadline.now();
  private final AtomicReference<@Nullable Feed> feed = new AtomicReference<>();

  private int refusals;
  private int silences;
  private Duration whileConsuming = CHECK_EVERY;

  public QueueConsumer(
      Broker broker, String queue, Window window, Preparation preparation, BooleanSupplier wanted) {
    this.broker = broker;
    this.queue = queue;
    this.window = window;
    this.preparation = preparation;
    this.wanted = wanted;
    loop = broker.scheduler().loop(queue, this::check);
  }

  /** For a consumer that is hardly ever unwanted. The end of its feed is still noticed at once. */
  QueueConsumer seldomChecked() {
    whileConsuming = Duration.ofSeconds(1);
    return this;
  }

  public String queue() {
    return queue;
  }

  public boolean isConsuming() {
    Feed current = feed.get();
    return current != null && current.isOpen();
  }

  /** False while the route that takes its deliveries is stopped. */
  public boolean isStarted() {
    return loop.isStarted();
  }

  /** Looks at once whether it is wanted. */
  public void reconsider() {
    loop.wake();
  }

  void start(Consumer<Delivery> receiver) {
    this.receiver = receiver;
    loop.start();
  }

  void stop() {
    loop.stop(Duration.ofSeconds(5));
    drop();
    broker.outage().recovered(this);
  }

  private Duration check() throws InterruptedException {
    if (!wanted.getAsBoolean()) {
      drop();
      broker.outage().recovered(this);
    } else if (!isConsuming()) {
      drop();
      if (!nextOpen.passed()) {
        return Duration.ofNanos(nextOpen.nanosLeft());
      }
      nextOpen = Deadline.in(REOPEN);
      open();
      if (!loop.isStarted()) { // The stop did not wait for this feed to open.
        drop();
      }
    } else {
      dropIfMissingMessage();
    }
    return isConsuming() ? whileConsuming : CHECK_EVERY;
  }

  private void dropIfMissingMessage() throws InterruptedException {
    Feed current = feed.get();
    if (current != null) {
      boolean missing = preparation.isMissingMessage(current);
      silences = current.hasDelivered() ? 0 : silences + (missing ? 1 : 0);
      if (missing) {
        drop();
      }
    }
  }

  private void open() throws InterruptedException {
    Feed opened = null;
    try {
      if (refusals >= MAX_REFUSALS) {
        refusals = 0;
        preparation.refused();
      }
      if (silences >= MAX_REFUSALS) {
        silences = 0;
        preparation.silent();
      }
      preparation.run();
      opened = new Feed(broker, queue, window.bytes());
      if (!preparation.mayConsume()) {
        opened.close();
        return;
      }
      opened.whenEnded(loop::wake);
      opened.consume(queue, window.messages(), preparation.exclusive(), receiver);
      feed.set(opened);
      refusals = 0;
      broker.outage().recovered(this);
    } catch (IOException | TimeoutException | RuntimeException e) {
      if (preparation.explains(e)) {
        broker.outage().recovered(this);
      } else {
        broker.outage().failed(this, e);
      }
      if (opened != null) {
        refusals++;
        opened.close();
      }
    }
  }

  private void drop() {
    Feed ended = feed.getAndSet(null);
    if (ended != null) {
      ended.close();
    }
  }
}
