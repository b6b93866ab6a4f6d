package io.baton.call;

import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A round's payloads. Those that no cache holds stay out of its turns, which outlive the memory
 * that was reserved for them.
 *
 * @param read by msgID
 */
record Payloads(Map<String, Payload> read) {
  /** Null if the ledger has the message as finished. */
  @Nullable Payload of(StoredMessage message) {
    return message.payload() == null ? read.get(message.msgId()) : message.payload();
  }
}
