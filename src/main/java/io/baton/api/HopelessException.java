package io.baton.api;

import org.jspecify.annotations.Nullable;

/**
 * Says that no further attempt can help. The message is exhausted at once, so its batch is parked
 * or it goes to the dead queue, as the topic's setting {@code on-exhausted} says.
 */
public class HopelessException extends RuntimeException {
  /**
   * Gives the message up.
   *
   * @param message what an operator reads as the reason
   */
  public HopelessException(String message) {
    super(message);
  }

  /**
   * Gives the message up because of another failure.
   *
   * @param message what an operator reads as the reason
   * @param cause that failure
   */
  public HopelessException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
