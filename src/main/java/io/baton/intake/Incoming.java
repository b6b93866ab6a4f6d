package io.baton.intake;

import io.baton.broker.Delivery;
import io.baton.ledger.model.IntakeCounts;
import io.baton.message.Envelope;
import java.util.List;
import java.util.stream.Stream;

/**
 * One delivery on its way into the ledger.
 *
 * @param candidates the messages that it holds: usually one, or else the elements of a split
 * @param unpackedBytes the memory that they take beside the delivery's own
 * @param counts what was counted of it before its group
 */
record Incoming(
    Delivery delivery, List<Candidate> candidates, long unpackedBytes, IntakeCounts counts) {
  long bytes() {
    return delivery.bytes() + unpackedBytes;
  }

  boolean isRedrive() {
    return delivery.envelope().headers().containsKey(Envelope.REASON);
  }

  /** The ids of what the intake route has accepted. */
  Stream<String> msgIds() {
    return candidates.stream()
        .flatMap(candidate -> candidate.accepted().stream().map(candidate::msgId));
  }

  /** Says that it is no longer held in memory. */
  void release() {
    delivery.feed().release(delivery.bytes());
    if (unpackedBytes > 0) {
      delivery.feed().unpacked(-unpackedBytes);
    }
  }
}
