package io.baton.boot;

import com.zaxxer.hikari.HikariDataSource;
import io.baton.config.Settings;
import io.baton.config.Topic;

/** Makes the pool of a ledger that has a database of Baton's own choosing. */
public final class Pools {
  /** For the user's routes that are not transactional handlers. */
  private static final int SPARE_CONNECTIONS = 10;

  private Pools() {}

  /** Gives a pool that has not started the size that the handlers need. */
  public static void prepare(HikariDataSource pool, Settings settings) {
    int transactions = transactions(settings);
    pool.setPoolName("baton-handlers");
    pool.setMaximumPoolSize(transactions == 0 ? SPARE_CONNECTIONS : transactions + 2);
    pool.setMinimumIdle(0);
    pool.setInitializationFailTimeout(-1);
  }

  /** How many transactions the handlers may have open at once. */
  public static int transactions(Settings settings) {
    return settings.allTopics().stream()
        .filter(topic -> topic.settings().transactional())
        .mapToInt(Topic::concurrency)
        .sum();
  }
}
