package io.baton.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.api.BatonListener;
import io.baton.api.BatonMessage;
import io.baton.api.RetryLaterException;
import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Rig;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.amqp.RabbitAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcTemplateAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ApplicationEventMulticaster;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;

/** Applications that come and go in this test's own JVM, as in a user's test suite. */
@Tag("all")
class OneJvmIT {
  @RegisterExtension final Rig rig = new Rig();

  private final String other = rig.newTopic();
  private final List<String> handled = new CopyOnWriteArrayList<>();
  private final Map<String, Object> settings = new HashMap<>();

  @ImportAutoConfiguration({
    RabbitAutoConfiguration.class,
    DataSourceAutoConfiguration.class,
    DataSourceTransactionManagerAutoConfiguration.class,
    JdbcTemplateAutoConfiguration.class,
    BatonAutoConfiguration.class
  })
  static class Host {
    Consumer<BatonMessage> work;

    /** With threads, Spring would not wait for a listener of its events. */
    @Bean
    static ApplicationEventMulticaster applicationEventMulticaster() {
      SimpleApplicationEventMulticaster events = new SimpleApplicationEventMulticaster();
      events.setTaskExecutor(new SimpleAsyncTaskExecutor());
      return events;
    }

    @BatonListener("${first}")
    void first(BatonMessage message) {
      work.accept(message);
    }

    @BatonListener("${second}")
    void second(BatonMessage message) {
      work.accept(message);
    }
  }

  @Test
  void startsAndStopsManyTimesAndLeavesNothingBehind() throws Exception {
    Database ledger = rig.postgres();
    ConfigurableApplicationContext first = start(ledger, this::note);
    first.close();
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    for (int step = 1; step <= 10; step++) {
      try (ConfigurableApplicationContext application = start(ledger, this::note)) {
        rig.producer().publish(Sent.step("a", step));
        int count = step;
        Rig.await("handled").until(() -> handled.size() == count);
        assertThat(mbeans("org.apache.camel:context=baton,type=topics,*")).hasSize(2);
        assertThat(health(application).getStatus()).isEqualTo(Status.UP);
      }
    }
    rig.producer().close();

    assertThat(handled).hasSize(10).doesNotHaveDuplicates();
    assertThat(mbeans("org.apache.camel:context=baton*,*")).isEmpty();
    Rig.await("its threads ended")
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !thread.getName().startsWith("awaitility"))
                    .isSubsetOf(threads));
    Rig.await("its sessions closed")
        .until(
            () ->
                ledger.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                            + " AND backend_type = 'client backend'")
                    == 1);
  }

  @Test
  void twoShareTheWorkAndOneGoesOnAlone() {
    Database ledger = rig.postgres();
    settings.put(
        "first", rig.newTopic()); // The rig's own topic gets the recorder in place of a listener.
    settings.put("baton.topics." + rig.topic() + ".handler", rig.recorder().url().toString());
    settings.put("baton.node.id", "a");
    ConfigurableApplicationContext a = start(ledger, this::note);
    settings.put("baton.node.id", "b");
    ConfigurableApplicationContext b = start(ledger, this::note);

    rig.producer().publish(Sent.orders(40, 1, 5));
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(rig.recorder().calls()).extracting(Call::node).contains("a", "b");
    assertThat(health(a).getStatus()).isEqualTo(Status.UP);

    a.close();
    rig.producer().publish(Sent.orders(40, 6, 10));
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(health(b).getStatus()).isEqualTo(Status.UP);
  }

  @Test
  void aRefusalStopsItsTopicAndNothingElse() {
    Database ledger = rig.postgres();
    start(ledger, this::note);
    settings.put("second", rig.newTopic());
    ConfigurableApplicationContext stranger = launch(rig.postgres(), this::note);

    Rig.await("refused, with its other topic ready")
        .untilAsserted(
            () ->
                assertThat(topics(stranger))
                    .containsEntry((String) settings.get("second"), "ready")
                    .hasEntrySatisfying(
                        rig.topic(), state -> assertThat(state).contains("another ledger")));
    assertThat(health(stranger).getStatus()).isEqualTo(Status.DOWN);
    rig.producer().publish(Sent.step("a", 1));
    rig.newProducer((String) settings.get("second")).publish(Sent.step("b", 1));
    Rig.await("both handled").until(() -> handled.size() == 2);
  }

  @Test
  void aStopWaitsForTheCallWhileTheApplicationsBeansStillWork() throws Exception {
    Database ledger = rig.postgres();
    ledger.execute("CREATE TABLE seen (id text)");
    CountDownLatch called = new CountDownLatch(1);
    ConfigurableApplicationContext application = start(ledger, this::note);
    JdbcTemplate jdbc = application.getBean(JdbcTemplate.class);
    HealthIndicator health = application.getBean("batonHealthIndicator", HealthIndicator.class);
    application.getBean(Host.class).work =
        message -> {
          called.countDown();
          Rig.await("stopping").until(() -> health.health().getStatus().equals(Status.DOWN));
          jdbc.update("INSERT INTO seen VALUES (?)", message.msgID());
        };
    rig.producer().publish(Sent.step("a", 1));
    Rig.await("called").until(() -> called.getCount() == 0);

    application.close();

    assertThat(ledger.number("SELECT count(*) FROM seen")).isEqualTo(1);
    assertThat(ledger.number("SELECT count(*) FROM baton_waiting")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mariadb", "h2"})
  void aFailedCallTakesItsWritesBack(String kind) {
    Database ledger =
        switch (kind) {
          case "postgres" -> rig.postgres();
          case "mariadb" -> rig.mariaDb();
          default -> rig.h2File();
        };
    ledger.execute("CREATE TABLE seen (id varchar(20), attempt integer)");
    settings.put("baton.topics." + rig.topic() + ".transactional", true);
    settings.put("baton.topics." + rig.topic() + ".retry.delay", "10ms");
    settings.put("spring.main.lazy-initialization", true);
    ConfigurableApplicationContext application = start(ledger, this::note);
    JdbcTemplate jdbc = application.getBean(JdbcTemplate.class);
    application.getBean(Host.class).work =
        message -> {
          jdbc.update("INSERT INTO seen VALUES (?, ?)", message.msgID(), message.attempt());
          note(message);
          if (handled.size() == 1) {
            throw new RetryLaterException(Duration.ofMillis(20));
          } else if (handled.size() == 2) {
            throw new IllegalStateException("This uses an attempt");
          }
        };

    rig.producer().publish(Sent.step("a", 1), Sent.step("a", 2));

    Rig.await("both written").until(() -> ledger.number("SELECT count(*) FROM seen") == 2);
    assertThat(jdbc.queryForList("SELECT attempt FROM seen ORDER BY id", Integer.class))
        .containsExactly(2, 1);
    assertThat(handled).containsExactly("a-1", "a-1", "a-1", "a-2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"claim", "pinned"})
  void theLedgerCanHaveADatabaseOfItsOwn(String strategy) {
    Database own = rig.postgres();
    Database ledger = rig.postgres();
    ledger
        .settings()
        .forEach((name, value) -> settings.put(name.replace("spring", "baton"), value));
    settings.put("baton.topics." + rig.topic() + ".strategy", strategy);
    if (strategy.equals("pinned")) {
      settings.put("baton.topics." + rig.topic() + ".pinned-ip", "127.0.0.1");
    }
    start(own, this::note);

    rig.producer().publish(Sent.step("a", 1));

    Rig.await("handled").until(() -> handled.size() == 1);
    String tables = "SELECT count(*) FROM pg_tables WHERE tablename LIKE 'baton%'";
    assertThat(own.number(tables)).isZero();
    assertThat(ledger.number(tables)).isPositive();
  }

  /** The pool's sessions are made read-only, as a switchover makes those to the old primary. */
  @ParameterizedTest
  @CsvSource({
    "true,INSERT INTO seen VALUES (1)",
    "false,INSERT INTO seen VALUES (1)",
    "true,SELECT 1"
  })
  void aPoolOnADemotedServerUsesNoAttempt(boolean transactional, String work) {
    Database ledger = rig.postgres();
    ledger.execute("CREATE TABLE seen (id integer)");
    settings.put("baton.topics." + rig.topic() + ".transactional", transactional);
    settings.put("spring.datasource.hikari.maximum-pool-size", 1);
    ConfigurableApplicationContext application = start(ledger, this::note);
    JdbcTemplate jdbc = application.getBean(JdbcTemplate.class);
    jdbc.execute("SET default_transaction_read_only = on");
    application.getBean(Host.class).work =
        message -> {
          handled.add("attempt " + message.attempt());
          jdbc.execute(work);
        };

    rig.producer().publish(Sent.step("a", 1));

    Rig.await("called again").until(() -> handled.size() == 2);
    Rig.await("finished").until(() -> ledger.number("SELECT count(*) FROM baton_waiting") == 0);
    assertThat(handled).containsExactly("attempt 1", "attempt 1");
  }

  @Test
  void aHandlersOwnReadOnlyTransactionUsesAnAttempt() {
    settings.put("baton.topics." + rig.topic() + ".transactional", true);
    settings.put("baton.topics." + rig.topic() + ".retry.delay", "10ms");
    ConfigurableApplicationContext application = start(rig.postgres(), this::note);
    application.getBean(Host.class).work =
        message -> {
          handled.add("attempt " + message.attempt());
          application.getBean(JdbcTemplate.class).execute("SET TRANSACTION READ ONLY");
        };

    rig.producer().publish(Sent.step("a", 1));

    Rig.await("tried again").until(() -> handled.contains("attempt 2"));
  }

  @Test
  void anSqlHandlerCommitsOnAPoolThatWouldNot() {
    Database ledger = rig.postgres();
    ledger.execute("CREATE TABLE seen (id text)");
    String topic = rig.newTopic();
    settings.put("spring.datasource.hikari.auto-commit", false);
    settings.put("baton.topics." + topic + ".handler", "sql:INSERT INTO seen VALUES (:#msgID)");
    start(ledger, this::note);

    rig.newProducer(topic).publish(Sent.step("a", 1));

    Rig.await("written").until(() -> ledger.number("SELECT count(*) FROM seen") == 1);
  }

  @Test
  void aMigrationThatLostItsRecordIsRunAgain() {
    Database ledger = rig.mariaDb();
    start(ledger, this::note).close();
    ledger.execute("DELETE FROM baton_schema_history WHERE version >= '3'");

    start(ledger, this::note);

    assertThat(ledger.number("SELECT count(*) FROM baton_schema_history WHERE version = '5'"))
        .isOne();
  }

  private void note(BatonMessage message) {
    handled.add(message.msgID());
  }

  private ConfigurableApplicationContext start(Database database, Consumer<BatonMessage> work) {
    ConfigurableApplicationContext application = launch(database, work);
    Rig.await("ready").until(() -> health(application).getStatus().equals(Status.UP));
    return application;
  }

  private ConfigurableApplicationContext launch(Database database, Consumer<BatonMessage> work) {
    Map<String, Object> all = new HashMap<>(rig.broker().settings());
    all.putAll(database.settings());
    all.putAll(Map.of("first", rig.topic(), "second", other, "spring.main.banner-mode", "off"));
    all.putAll(settings);
    ConfigurableApplicationContext application =
        new SpringApplicationBuilder(Host.class).web(WebApplicationType.NONE).properties(all).run();
    application.getBean(Host.class).work = work;
    rig.scope().onClose(application::close);
    return application;
  }

  private static Health health(ConfigurableApplicationContext application) {
    return application.getBean("batonHealthIndicator", HealthIndicator.class).health();
  }

  @SuppressWarnings("unchecked")
  private static Map<String, String> topics(ConfigurableApplicationContext application) {
    return (Map<String, String>) health(application).getDetails().get("topics");
  }

  private static Set<ObjectName> mbeans(String pattern) throws Exception {
    return ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName(pattern), null);
  }
}
