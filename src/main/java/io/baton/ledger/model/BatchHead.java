package io.baton.ledger.model;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The first waiting message of a batch.
 *
 * @param group the group that stored it
 * @param dueInMillis the rest of its back-off
 * @param avoid the member that it should leave for one try elsewhere, or 0
 */
public record BatchHead(
    String batch,
    long position,
    String msgId,
    long group,
    long dueInMillis,
    long avoid,
    FailureHistory history,
    @Nullable Duration failingFor) {
  /** Whether it has failed, with or without using an attempt. */
  public boolean hasFailed() {
    return failingFor != null || history.attempts() > 0;
  }
}
