package io.baton.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * Asks for the same message again after a wait, as HTTP's {@code Retry-After} does. Its batch waits
 * behind it. This uses no attempt until the message has been put off for the topic's {@code
 * outage.max}.
 */
public class RetryLaterException extends RuntimeException {
  /** The wait that was asked for. */
  private final Duration delay;

  /**
   * Puts the message off.
   *
   * @param delay the wait, which is at least the topic's {@code retry.delay}
   */
  public RetryLaterException(Duration delay) {
    super("The handler has asked for a wait of " + requireNonNull(delay, "delay"));
    this.delay = delay;
  }

  /**
   * Tells the wait.
   *
   * @return what was given to the constructor
   */
  public Duration delay() {
    return delay;
  }
}
