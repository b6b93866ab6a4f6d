package io.baton.intake;

import io.baton.broker.Feed;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether work that has failed is done again while its feed stays open. That is so for a
 * source queue, where each close counts against the user's delivery limit, and for generated ids,
 * under which each close repeats what was stored. Any other feed is closed, so that another node
 * can try.
 */
record FeedRetry(boolean inPlace, BooleanSupplier running) {
  private static final long PAUSE_MILLIS = 250;

  /** Work that leaves nothing behind if it fails. */
  interface Work<T> {
    T run() throws IOException, InterruptedException;
  }

  boolean goesOnWith(@Nullable Feed feed) {
    return inPlace && feed != null && feed.isOpen() && running.getAsBoolean();
  }

  <T> T call(Feed feed, Work<T> work) throws IOException, InterruptedException {
    while (true) {
      try {
        return work.run();
      } catch (CannotStore | IOException e) {
        if (!goesOnWith(feed)) {
          throw e;
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    }
  }
}
