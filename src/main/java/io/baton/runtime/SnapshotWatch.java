package io.baton.runtime;

import io.baton.ledger.Database;
import io.baton.ledger.dialect.Dialect;
import io.baton.support.Deadline;
import io.baton.support.Loop;
import io.baton.support.Text;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Finds an old snapshot in the database, which keeps the rows of finished messages from going. */
final class SnapshotWatch implements Loop.Step {
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);
  private static final Duration OLD = Duration.ofSeconds(30);

  private final Database database;
  private String horizon = "";
  private Deadline old = Deadline.now();
  private volatile List<String> warnings = List.of();

  SnapshotWatch(Database database) {
    this.database = database;
  }

  @Override
  public Duration run() {
    try {
      if (database.isOpen() && database.outage().cause().isEmpty()) {
        see(database.oldestSnapshot().orElse(null));
      }
    } catch (DataAccessException e) {
      LoggerFactory.getLogger(SnapshotWatch.class).debug("Could not look for an old snapshot", e);
    }
    return LOOK_EVERY;
  }

  private void see(Dialect.@Nullable Snapshot snapshot) {
    if (snapshot == null || !snapshot.horizon().equals(horizon)) {
      horizon = snapshot == null ? "" : snapshot.horizon();
      old = Deadline.in(OLD);
      warnings = List.of();
    } else if (old.passed() && warnings.isEmpty()) {
      String warning =
          "The database keeps an old snapshot for "
              + Text.oneLine(snapshot.holder())
              + ", as for a backup or a transaction that was left open. The ledger grows and slows until that ends.";
      warnings = List.of(warning);
      LoggerFactory.getLogger(SnapshotWatch.class).warn(warning);
    }
  }

  List<String> warnings() {
    return warnings;
  }
}
