package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.support.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Release 0.1 migrates with Flyway, so each must be able to go on from the other's history. */
class MigrationsTest {
  private final DriverManagerDataSource database =
      new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
  private final JdbcTemplate jdbc = new JdbcTemplate(database);

  private Flyway flyway(String target) {
    return Flyway.configure()
        .dataSource(database)
        .locations("classpath:baton/ledger/h2")
        .table("baton_schema_history")
        .baselineOnMigrate(true)
        .baselineVersion("0")
        .target(target)
        .load();
  }

  private void migrate() throws SQLException {
    try (Connection connection = database.getConnection()) {
      new Migrations(connection).run("h2");
    }
  }

  @Test
  void flywayAcceptsTheHistoryAndFindsNothingLeft() throws SQLException {
    migrate();
    migrate();

    assertThat(flyway("latest").validateWithResult().validationSuccessful).isTrue();
    assertThat(flyway("latest").info().pending()).isEmpty();
  }

  @Test
  void goesOnWhereFlywayHasStopped() throws SQLException {
    jdbc.execute("CREATE TABLE older (id integer)");
    flyway("2").migrate();

    migrate();

    assertThat(flyway("latest").validateWithResult().validationSuccessful).isTrue();
    assertThat(jdbc.queryForList("SELECT failed_at FROM baton_waiting")).isEmpty();
  }

  @Test
  void refusesAHistoryOfOtherScripts() throws SQLException {
    migrate();
    jdbc.update("UPDATE \"baton_schema_history\" SET \"checksum\" = 1 WHERE \"version\" = '2'");

    assertThatThrownBy(this::migrate).isInstanceOf(Refusal.class).hasMessageContaining("V2__");
  }
}
