package io.baton.runtime;

import io.baton.config.Settings;
import io.baton.ledger.Database;
import io.baton.ledger.Ledger;
import io.baton.ledger.Roster;
import io.baton.support.Durations;
import io.baton.support.Loop;
import io.baton.support.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Purges what baton.retired names: topics that were removed, and ledgers of renamed nodes. */
final class RetiredTopics implements Loop.Step {
  private static final Logger LOG = LoggerFactory.getLogger(RetiredTopics.class);

  private final Settings settings;
  private final Database database;
  private final Set<String> warned = new HashSet<>();

  RetiredTopics(Settings settings, Database database) {
    this.settings = settings;
    this.database = database;
  }

  @Override
  public Duration run() {
    Duration pause = Durations.min(Duration.ofMinutes(1), settings.retention().dividedBy(4));
    if (!database.isOpen()) {
      return Durations.min(pause, Duration.ofSeconds(1));
    }
    long start = System.nanoTime();
    boolean more = false;
    for (String name : settings.retired()) {
      try {
        more |= purgeStep(name);
      } catch (DataAccessException e) {
        LOG.debug("Could not purge; trying again", e);
      }
    }
    return more ? Duration.ofNanos(System.nanoTime() - start) : pause;
  }

  /** Returns whether more may be due. */
  private boolean purgeStep(String name) {
    Ledger ledger = database.find(name).orElse(null);
    if (ledger == null) {
      if (warned.add(name)) {
        LOG.warn(
            "baton.retired names {}, which the ledger does not have. It has: {}",
            Text.quote(name),
            String.join(", ", database.names()));
      }
      return false;
    }
    Duration retention = settings.retention();
    for (Roster.Lease lease : ledger.roster().leases()) {
      // Some node may still run it, and with a longer retention.
      if (lease.ageMillis() < Durations.max(retention, settings.lease()).toMillis()
          || !ledger.roster().expelIfSilent(lease)) {
        return false;
      }
    }
    ledger.deadCopies().purge(retention, false);
    return ledger.archive().purgeStep(retention) || ledger.retention().purgeStep(retention);
  }
}
