package io.baton.stall;

import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.holds;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.Gate;
import io.baton.promise.TestTopic;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Databases as others run them: with snapshots, with switchovers and with small packets. */
@Tag("all")
class DatabaseIT {
  private static final int BATCHES = 32;
  private static final int STEPS = 5;

  /** Reads before it writes, and then calls the recorder within the transaction. */
  private static final String BOOKING =
      """
      - route:
          from:
            uri: direct:TABLE
            steps:
              - setBody: {constant: "SELECT count(*) FROM TABLE"}
              - to: "jdbc:dataSource"
              - setBody: {constant: "INSERT INTO TABLE (msg_id) VALUES (:?msgID)"}
              - to: "jdbc:dataSource?useHeadersAsParameters=true"
              - setBody: {constant: booked}
              - to: "RECORDER"
      """;

  /** Makes the handlers' pool reconnect too, while no message can reach a handler. */
  private static final String POLLING =
      """
      - route:
          from:
            uri: "timer:poll?period=250"
            steps:
              - setBody: {constant: "SELECT 1"}
              - to: "jdbc:dataSource"
      """;

  private static final String OTHER_SESSIONS =
      " FROM pg_stat_activity WHERE datname = current_database()"
          + " AND backend_type = 'client backend' AND pid <> pg_backend_pid()";

  /** A transactional topic, and the table without a key that its handler writes to. */
  private record Booking(TestTopic topic, Database database, String table) {}

  @RegisterExtension final Rig rig = new Rig();

  @TestFactory
  Stream<DynamicTest> onPostgres() throws IOException {
    Database ledger = rig.postgres();
    Path routes = rig.scope().folder("routes");
    Files.writeString(routes.resolve("polling.yaml"), POLLING);
    NodePlan plan =
        rig.nodes()
            .ledger(ledger)
            .set("baton.routes", routes)
            .set("spring.datasource.hikari.transaction-isolation", "TRANSACTION_REPEATABLE_READ");
    Booking snapshot = booking(plan, routes, ledger, "snapshot_booking");
    Booking switched = booking(plan, routes, ledger, "switched_booking");
    TestTopic plain = TestTopic.add(rig, plan);
    Node node = plan.start("solo");

    Cases cases = new Cases();
    cases.add("repeatable read fails no attempt", () -> sideBySide(node, snapshot));
    cases.addLast(
        "work goes on after a read-only spell",
        () -> {
          readOnlySpell(node, ledger, List.of(plain, switched.topic()));
          assertThat(awaitHandled(node, plain)).matches(Verdict::isCleanButForRepeats);
          assertThat(plain.recorder().calls()).extracting(Call::attempt).containsOnly(1);
        });
    cases.addLast(
        "transactional work goes on after a read-only spell",
        () -> awaitBookedAtOnce(node, switched, 50));
    return cases.tests();
  }

  @TestFactory
  Stream<DynamicTest> onMariaDb() throws IOException, SQLException {
    Database ledger = rig.privateMariaDb().createDatabase();
    ledger.execute("SET GLOBAL max_allowed_packet = 1048576");
    Path routes = rig.scope().folder("routes");
    NodePlan plan = rig.nodes().ledger(ledger).set("baton.routes", routes);
    boolean hasSnapshots = hasVariable(ledger, "innodb_snapshot_isolation");
    if (hasSnapshots) {
      ledger.execute("SET GLOBAL innodb_snapshot_isolation = ON");
    }
    Booking snapshot = booking(plan, routes, ledger, "snapshot_booking");
    TestTopic bulky = TestTopic.add(rig, plan);
    Node node = plan.start("solo");

    Cases cases = new Cases();
    cases.add(
        "snapshot isolation fails no attempt",
        () -> {
          assumeTrue(hasSnapshots, "This server has no innodb_snapshot_isolation.");
          sideBySide(node, snapshot);
        });
    cases.addLast("a group larger than a packet is stored", () -> largeGroup(node, bulky));
    return cases.tests();
  }

  private Booking booking(NodePlan plan, Path routes, Database database, String table)
      throws IOException {
    TestTopic topic = TestTopic.add(rig, plan);
    database.execute("CREATE TABLE " + table + " (msg_id VARCHAR(255))");
    Files.writeString(
        routes.resolve(table + ".yaml"),
        BOOKING.replace("TABLE", table).replace("RECORDER", topic.recorder().url()));
    plan.set(topic.setting("handler"), "direct:" + table)
        .set(topic.setting("transactional"), true)
        .set(topic.setting("retry.delay"), "100ms")
        .set(topic.setting("retry.max-delay"), "1s");
    return new Booking(topic, database, table);
  }

  /** The gate makes sure that many transactions have read before the first of them finishes. */
  private static void sideBySide(Node node, Booking booking) {
    Gate gate = new Gate(booking.topic().recorder(), call -> true);
    booking.topic().producer().publish(Sent.orders(BATCHES, 1, STEPS));
    try {
      soon(node, "many transactions were open").until(() -> gate.held().size() >= 12);
    } finally {
      gate.open();
    }
    awaitBookedAtOnce(node, booking, BATCHES * STEPS);
  }

  private static void awaitBookedAtOnce(Node node, Booking booking, int count) {
    Api api = new Api(node, booking.topic().name());
    String from = " FROM " + booking.table();
    soon(node, "every message was booked")
        .until(() -> booking.database().number("SELECT count(DISTINCT msg_id)" + from) == count);
    soon(node, "every message was finished")
        .untilAsserted(() -> assertThat(api.count("handled")).isEqualTo(count));
    assertThat(booking.database().number("SELECT count(*)" + from)).isEqualTo(count);
    assertThat(booking.topic().recorder().calls()).extracting(Call::attempt).containsOnly(1);
  }

  /** Each topic gets 25 messages while the database is read-only, and 25 afterwards. */
  private static void readOnlySpell(Node node, Database ledger, List<TestTopic> topics)
      throws SQLException {
    // This session was opened before the change, and so it can still undo it.
    try (Connection connection = ledger.connect()) {
      JdbcTemplate admin = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
      String alter =
          "ALTER DATABASE " + connection.getCatalog() + " SET default_transaction_read_only = ";
      admin.execute(alter + "on");
      List<Integer> ended = admin.queryForList("SELECT pid" + OTHER_SESSIONS, Integer.class);
      ended.forEach(pid -> admin.execute("SELECT pg_terminate_backend(" + pid + ")"));
      topics.forEach(topic -> topic.producer().publish(Sent.orders(5, 1, 5)));

      soon(node, "the node reconnected")
          .pollInterval(Duration.ofMillis(20))
          .until(
              () ->
                  !ended.containsAll(
                      admin.queryForList("SELECT pid" + OTHER_SESSIONS, Integer.class)));
      holds(
          "nothing handled while the database is read-only",
          Duration.ofSeconds(4),
          () -> topics.forEach(topic -> assertThat(topic.recorder().calls()).isEmpty()));
      admin.execute(alter + "off");
    }
    topics.forEach(topic -> topic.producer().publish(Sent.orders(5, 6, 10)));
  }

  /** Each body fits a packet with room to spare, and a dozen of them do not. */
  private static void largeGroup(Node node, TestTopic topic) {
    String body = "\"" + "x".repeat(100_000) + "\"";
    try (Jmx jmx = node.jmx()) {
      jmx.operateRoute(topic.id("intake"), "stop");
      topic
          .producer()
          .publish(
              Sent.orders(5, 1, 24).stream()
                  .map(step -> new Sent(step.msgId(), step.batchNo(), body))
                  .toList());
      jmx.operateRoute(topic.id("intake"), "start");
    }

    assertThat(awaitHandled(node, topic)).matches(Verdict::isCleanButForRepeats);
  }

  private static boolean hasVariable(Database database, String name) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SHOW VARIABLES LIKE '" + name + "'")) {
      return rows.next();
    }
  }
}
