package io.baton.call;

import io.baton.ledger.Ledger;
import io.baton.ledger.Reports;
import io.baton.ledger.model.StoredMessage;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * When messages were stored, which a lane does not know. A group is one commit, so the ledger is
 * asked about only one of its messages, and a busy topic seldom asks.
 */
final class StoreTimes {
  private static final int GROUPS = 1024;

  private record Known(long group, Instant storedAt) {}

  private final AtomicReferenceArray<@Nullable Known> known = new AtomicReferenceArray<>(GROUPS);
  private final Ledger ledger;

  StoreTimes(Ledger ledger) {
    this.ledger = ledger;
  }

  /**
   * By the database's clock, and empty if the ledger does not say. Do not ask in a handler's
   * transaction, which would hold one of the ledger's few connections until its end.
   */
  Optional<Instant> of(StoredMessage message) {
    int slot = Math.floorMod(message.group(), GROUPS);
    Known last = known.get(slot);
    if (last != null && last.group() == message.group()) {
      return Optional.of(last.storedAt());
    }
    if (ledger.outage().cause().isPresent()) {
      return Optional.empty();
    }
    try {
      Optional<Instant> read = ledger.reports().message(message.msgId()).map(Reports.Row::storedAt);
      read.ifPresent(storedAt -> known.set(slot, new Known(message.group(), storedAt)));
      return read;
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(StoreTimes.class).debug("A span goes without its wait", e);
      return Optional.empty();
    }
  }
}
