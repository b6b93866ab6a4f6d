package io.baton.ledger.model;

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
    FailureHistory history) {}
