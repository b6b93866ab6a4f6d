package io.baton.support;

import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * An answer that many ask for, and that is fetched once for all who ask within a short time. So is
 * a failure, or each of them would wait for a timeout of its own.
 */
public final class Reused<T> {
  private final Duration time;
  private final Supplier<T> fetch;
  private Supplier<T> last;
  private Deadline stale = Deadline.now();

  public Reused(Duration time, Supplier<T> fetch) {
    this.time = time;
    this.fetch = fetch;
    last = fetch;
  }

  /** Fetches anew if the last answer is too old, or lacks what the caller needs. */
  public synchronized T get(Predicate<T> suffices) {
    if (stale.passed() || !suffices.test(last.get())) {
      try {
        T answer = fetch.get();
        last = () -> answer;
      } catch (RuntimeException e) {
        last =
            () -> {
              throw e;
            };
      }
      stale = Deadline.in(time);
    }
    return last.get();
  }
}
