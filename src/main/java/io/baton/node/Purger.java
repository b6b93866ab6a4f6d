package io.baton.node;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.ledger.Retention;
import io.baton.support.Bell;
import io.baton.support.Threads;
import io.baton.topic.Topic;
import java.time.Duration;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Purges what is past its retention, in steps that take at most half of the storer's time. */
final class Purger implements AutoCloseable {
  private static final long LONGEST_PAUSE_MILLIS = 5000;

  private final Bell bell = new Bell();
  private final Thread thread;
  private volatile boolean closed;

  Purger(Topic topic, Retention ledger, Duration retention) {
    thread = Threads.start(topic.id("purger"), () -> run(ledger, retention));
  }

  private void run(Retention ledger, Duration retention) throws InterruptedException {
    while (!closed) {
      long start = System.nanoTime();
      boolean more = false;
      try {
        more = ledger.purgeStep(retention);
      } catch (DataAccessException | TransactionException e) {
        LoggerFactory.getLogger(Purger.class).debug("Could not purge; trying again", e);
      }
      bell.await(
          Math.min(
              LONGEST_PAUSE_MILLIS,
              more ? NANOSECONDS.toMillis(System.nanoTime() - start) : retention.toMillis() / 4));
    }
  }

  /** Without an interrupt, which would close an H2 file that the clean stop still needs. */
  @Override
  public void close() {
    closed = true;
    bell.ring();
    Threads.join(thread, Duration.ofSeconds(1));
  }
}
