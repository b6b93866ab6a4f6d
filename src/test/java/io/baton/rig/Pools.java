package io.baton.rig;

import com.zaxxer.hikari.HikariDataSource;
import io.baton.demo.Database;

/** Connection pools for the tests that open a ledger themselves. */
public final class Pools {
  private Pools() {}

  /** It connects when it is first used, and can be set up further until then. */
  public static HikariDataSource of(Database server) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(server.url());
    pool.setUsername(server.user());
    pool.setPassword(server.password());
    return pool;
  }
}
