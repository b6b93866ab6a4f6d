package io.baton.topic;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code baton.topics.<topic>}, as written. {@link Topic} fills in the rest.
 *
 * @param exchange The exchange that producers publish to. Defaults to the topic's name.
 * @param routingKey One or several routing keys. Defaults to the topic's name.
 * @param strategy Which node handles a batch.
 * @param handler Any Camel URI. Defaults to direct: and the topic's name.
 * @param concurrency Batches in the handler at once, per node. 64, or 16 if transactional.
 * @param timeout Limit of one handler call.
 * @param transactional Run the handler in the transaction that records the message as finished.
 * @param onExhausted What becomes of a message whose attempts have run out.
 */
public record TopicSettings(
    @Nullable String exchange,
    @DefaultValue List<String> routingKey,
    @DefaultValue("claim") Strategy strategy,
    @Nullable String handler,
    @Nullable Integer concurrency,
    @DefaultValue("30s") Duration timeout,
    @DefaultValue("false") boolean transactional,
    @DefaultValue Retry retry,
    @DefaultValue("park") OnExhausted onExhausted) {

  /** Which node handles a batch. */
  public enum Strategy {
    CLAIM
  }

  /** What becomes of a message whose attempts have run out. */
  public enum OnExhausted {
    PARK,
    DEAD_LETTER
  }

  /**
   * How a failing message is tried again.
   *
   * @param attempts Tries on the owner before the message is exhausted.
   * @param delay Wait after the first failure. It doubles with each further one.
   * @param maxDelay Longest wait, and the interval at which a parked batch is tried.
   */
  public record Retry(
      @DefaultValue("5") int attempts,
      @DefaultValue("1s") Duration delay,
      @DefaultValue("1m") Duration maxDelay) {}
}
