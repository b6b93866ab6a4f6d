package io.baton.ledger;

import io.baton.demo.Database;
import io.baton.rig.Postgres;
import org.junit.jupiter.api.Tag;

@Tag("all")
class PostgresLedgerIT extends LedgerContract {
  @Override
  Database create() {
    return Postgres.freshDatabase();
  }
}
