package io.baton.route.endpoint;

import static io.baton.route.endpoint.HandlerContext.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.support.Refusal;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.Resilience4jConfigurationDefinition;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

@CamelSpringBootTest
@SpringBootTest(
    classes = HandlerContext.class,
    webEnvironment = WebEnvironment.NONE,
    properties = {
      "baton.routes=src/test/resources/handler-checks",
      "logging.level.io.baton.route.endpoint.HandlerChecks=warn"
    })
@ExtendWith(OutputCaptureExtension.class)
class HandlerChecksTest {
  @Autowired private HandlerChecks checks;

  @BeforeAll
  static void addBreakersThatNameAConfiguration(@Autowired CamelContext camel) throws Exception {
    ((ModelCamelContext) camel)
        .addResilience4jConfiguration(
            "timed", new Resilience4jConfigurationDefinition().timeoutEnabled(true));
    RouteBuilder.addRoutes(
        camel,
        routes -> {
          routes.from("direct:named-breaker").circuitBreaker().configuration("timed").to("log:a");
          routes
              .from("direct:overriding-breaker")
              .circuitBreaker()
              .configuration("timed")
              .resilience4jConfiguration()
              .timeoutEnabled(false)
              .end()
              .to("log:a");
        });
  }

  @ParameterizedTest
  @CsvSource({
    "direct:commits, resetAutoCommit=true",
    "direct:threads, after threads",
    "direct:tap, after wireTap",
    "direct:parallel, after split",
    "direct:choice, after seda://queued",
    "seda:queued, after seda://queued"
  })
  void refusesWhatBreaksATransactionOnlyWhereThereIsOne(String handler, String problem) {
    assertThatThrownBy(() -> checks.check(topic(handler, true)))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll(problem, "baton.topics.a.transactional");
    assertThatNoException().isThrownBy(() -> checks.check(topic(handler, false)));
  }

  @Test
  void warnsOfSqlOnAnotherThreadThanTheTransactions(CapturedOutput output) {
    checks.check(topic("direct:sql", true));
    checks.check(topic("direct:sql-tap", false));
    assertThat(output.getAll()).doesNotContain("commits on its own");

    checks.check(topic("direct:sql-tap", true));
    assertThat(output.getAll())
        .contains("routes.xml, line ", "after wireTap, and commits on its own");
  }

  @ParameterizedTest
  @CsvSource({"timed, true", "placeholder, true", "named, true", "overriding, false"})
  void warnsOfACircuitsTimeoutWhereverItIsSet(
      String breaker, boolean warns, CapturedOutput output) {
    int before = output.getAll().length();
    checks.check(topic("direct:" + breaker + "-breaker", true));
    assertThat(output.getAll().substring(before).contains("Remove timeoutEnabled"))
        .isEqualTo(warns);
  }

  /** Camel would commit a batch on a copy of the exchange, such as the one that enrich makes. */
  @Test
  void anSqlBatchLeavesTheCommitToTheTransaction(
      @Autowired DataSource source, @Autowired ProducerTemplate template) {
    JdbcTemplate sql = new JdbcTemplate(source);
    sql.execute("CREATE TABLE names (name VARCHAR(10))");
    new TransactionTemplate(new DataSourceTransactionManager(source))
        .executeWithoutResult(
            status -> {
              template.send(
                  "direct:sql-batch", call -> call.getExchangeExtension().setTransacted(true));
              assertThat(sql.queryForList("SELECT * FROM names", String.class))
                  .containsExactly("a", "b");
              status.setRollbackOnly();
            });
    assertThat(sql.queryForList("SELECT * FROM names")).isEmpty();
  }

  @Test
  void allowsLoopsAndOtherThreadsThatWriteNothing() {
    assertThatNoException().isThrownBy(() -> checks.check(topic("direct:sound", true)));
  }

  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1/?throwExceptionOnFailure=false, every HTTP error",
    "jdbc:dataSource, body as SQL"
  })
  void refusesAnUnsafeUri(String handler, String problem) {
    assertThatThrownBy(() -> checks.check(topic(handler, false))).hasMessageContaining(problem);
  }
}
