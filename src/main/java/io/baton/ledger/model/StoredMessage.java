package io.baton.ledger.model;

import io.baton.message.Ids;
import org.jspecify.annotations.Nullable;

/**
 * A waiting message.
 *
 * @param group the group that stored it
 * @param payload null where it was left in the ledger to save memory
 */
public record StoredMessage(
    String batch, long position, String msgId, long group, int bytes, @Nullable Payload payload) {
  public StoredMessage withoutPayload() {
    return new StoredMessage(batch, position, msgId, group, bytes, null);
  }

  public Ids ids() {
    return Ids.fromLedger(msgId, batch);
  }
}
