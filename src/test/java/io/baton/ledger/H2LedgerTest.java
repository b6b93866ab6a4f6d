package io.baton.ledger;

import io.baton.demo.Database;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;

class H2LedgerTest extends LedgerContract {
  @TempDir Path folder;

  @Override
  Database create() {
    return new Database("jdbc:h2:retry:" + folder.resolve(UUID.randomUUID().toString()), "sa", "");
  }
}
