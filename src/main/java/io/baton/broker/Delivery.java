package io.baton.broker;

import io.baton.message.Envelope;

/**
 * A message that the broker holds until it is acknowledged on its feed.
 *
 * @param bytes what it takes of the feed's memory, headers included
 */
public record Delivery(
    Feed feed,
    long tag,
    boolean redelivered,
    String exchange,
    String routingKey,
    Envelope envelope,
    long bytes) {
  /** Acknowledges this one alone, and frees its memory. */
  public void settle() {
    feed.acknowledge(tag, false);
    feed.release(bytes);
  }
}
