package io.baton.ledger;

import io.baton.demo.Database;
import io.baton.rig.Postgres;

class PostgresLedgerIT extends LedgerContract {
  @Override
  Database create() {
    return Postgres.freshDatabase();
  }
}
