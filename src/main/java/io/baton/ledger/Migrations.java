package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.baton.support.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.EncodedResource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ScriptException;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/**
 * Runs the scripts that a ledger lacks. The history has Flyway's format, in which release 0.1 reads
 * and writes it. Flyway itself is not used, since Spring Boot would take its presence as an order
 * to migrate the database of every application that has Baton as a library.
 */
final class Migrations {
  private static final String TABLE = "baton_schema_history";
  private static final int MYSQL_HAS_COLUMN = 1060;
  private static final Pattern NAME = Pattern.compile("V(\\d+)__(\\w+)\\.sql");

  private static final String CREATE =
      """
      CREATE TABLE "baton_schema_history" (
        "installed_rank" integer NOT NULL PRIMARY KEY, "version" varchar(50),
        "description" varchar(200) NOT NULL, "type" varchar(20) NOT NULL,
        "script" varchar(1000) NOT NULL, "checksum" integer, "installed_by" varchar(100) NOT NULL,
        "installed_on" timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
        "execution_time" integer NOT NULL, "success" boolean NOT NULL)
      """;
  private static final String READ =
      """
      SELECT "installed_rank", "script", "checksum", "success" FROM "baton_schema_history"
      """;
  private static final String RECORD =
      """
      INSERT INTO "baton_schema_history" ("installed_rank", "version", "description", "type",
        "script", "checksum", "installed_by", "execution_time", "success")
      VALUES (?, ?, ?, 'SQL', ?, ?, ?, ?, TRUE)
      """;

  private record Script(
      String name, int version, String description, int checksum, Resource file) {}

  private record Applied(int rank, String script, int checksum, boolean success) {}

  private final Connection connection;
  private final JdbcTemplate jdbc;
  private final String quote;

  /** The caller keeps other nodes from migrating meanwhile. */
  Migrations(Connection connection) throws SQLException {
    this.connection = connection;
    jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    quote = connection.getMetaData().getIdentifierQuoteString();
  }

  /** Scripts of a later release may be in the history, since migrations only add. */
  void run(String dialect) throws SQLException {
    if (!hasHistory()) {
      jdbc.execute(quoted(CREATE));
    }
    List<Applied> history =
        jdbc.query(
            quoted(READ),
            (row, i) ->
                new Applied(row.getInt(1), row.getString(2), row.getInt(3), row.getBoolean(4)));
    int rank = history.stream().mapToInt(Applied::rank).reduce(0, Math::max);
    for (Script script : scripts(dialect)) {
      Optional<Applied> applied =
          history.stream().filter(one -> one.script().equals(script.name())).findAny();
      if (applied.isEmpty()) {
        apply(script, ++rank);
      } else if (!applied.get().success()) {
        throw mismatch(script, "has failed before. Mend its cause, and delete its row.");
      } else if (applied.get().checksum() != script.checksum()) {
        throw mismatch(script, "was run with another text.");
      }
    }
  }

  private boolean hasHistory() throws SQLException {
    try (ResultSet tables =
        connection
            .getMetaData()
            .getTables(connection.getCatalog(), connection.getSchema(), TABLE, null)) {
      return tables.next();
    }
  }

  /** Where a database commits each definition at once, its scripts can be run again. */
  private void apply(Script script, int rank) throws SQLException {
    long start = System.nanoTime();
    String user = requireNonNullElse(connection.getMetaData().getUserName(), "");
    connection.setAutoCommit(false);
    try {
      ScriptUtils.executeSqlScript(connection, new EncodedResource(script.file(), UTF_8));
    } catch (ScriptException e) {
      // MySQL cannot add a column only if it is missing, so such a script has one statement.
      if (!(e.getCause() instanceof SQLException sql && sql.getErrorCode() == MYSQL_HAS_COLUMN)) {
        throw e;
      }
    }
    jdbc.update(
        quoted(RECORD),
        rank,
        Integer.toString(script.version()),
        script.description(),
        script.name(),
        script.checksum(),
        user.substring(0, Math.min(100, user.length())),
        (int) Duration.ofNanos(System.nanoTime() - start).toMillis());
    connection.commit();
  }

  private String quoted(String sql) {
    return sql.replace("\"", quote);
  }

  private static Refusal mismatch(Script script, String how) {
    return new Refusal(
        "The ledger's tables do not match this Baton: the migration " + script.name() + " " + how,
        "Check the table " + TABLE + ".");
  }

  private static List<Script> scripts(String dialect) {
    List<Script> scripts = new ArrayList<>();
    try {
      for (Resource file :
          new PathMatchingResourcePatternResolver(Migrations.class.getClassLoader())
              .getResources("classpath:baton/ledger/" + dialect + "/*.sql")) {
        Matcher name = NAME.matcher(String.valueOf(file.getFilename()));
        if (name.matches()) {
          CRC32 checksum = new CRC32();
          file.getContentAsString(UTF_8)
              .lines()
              .forEach(line -> checksum.update(line.getBytes(UTF_8)));
          scripts.add(
              new Script(
                  name.group(),
                  Integer.parseInt(name.group(1)),
                  name.group(2).replace('_', ' '),
                  (int) checksum.getValue(),
                  file));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    scripts.sort(Comparator.comparingInt(Script::version));
    return scripts;
  }
}
