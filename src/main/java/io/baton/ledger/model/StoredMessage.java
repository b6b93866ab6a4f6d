package io.baton.ledger.model;

import static java.util.Objects.requireNonNull;

import io.baton.message.Envelope;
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

  public StoredMessage with(Payload read) {
    return new StoredMessage(batch, position, msgId, group, bytes, read);
  }

  /** Only for a message whose payload has been read. */
  public Envelope envelope() {
    return requireNonNull(payload).envelope();
  }

  public Ids ids() {
    return Ids.fromLedger(msgId, batch);
  }
}
