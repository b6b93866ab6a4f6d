package io.baton.route.endpoint;

import io.baton.demo.Database;
import io.baton.rig.Postgres;
import org.junit.jupiter.api.Tag;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@Tag("all")
class ExamplesOnPostgresIT extends ExamplesTest {
  @DynamicPropertySource
  static void database(DynamicPropertyRegistry settings) {
    Database database = Postgres.freshDatabase();
    settings.add("database.url", database::url);
    settings.add("database.user", database::user);
    settings.add("database.password", database::password);
  }
}
