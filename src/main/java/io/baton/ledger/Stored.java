package io.baton.ledger;

import io.baton.message.Ids;
import org.jspecify.annotations.Nullable;

/**
 * A waiting message.
 *
 * @param group the group that stored it
 * @param payload null where it was left in the ledger to save memory
 */
public record Stored(
    String batch, long position, String msgId, long group, int bytes, @Nullable Payload payload) {
  public Stored withoutPayload() {
    return new Stored(batch, position, msgId, group, bytes, null);
  }

  public Ids ids() {
    return Ids.fromLedger(msgId, batch);
  }
}
