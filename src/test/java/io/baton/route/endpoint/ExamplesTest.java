package io.baton.route.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.message.Envelope;
import io.baton.route.LossSearch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs the shipped examples, copied and set up as their comments say. */
@CamelSpringBootTest
@SpringBootTest(classes = HandlerContext.class, webEnvironment = WebEnvironment.NONE)
class ExamplesTest {
  private static final Path EXAMPLES = Path.of("routes", "examples");
  private static final Receiver SERVICE = new Receiver(0);
  private static final String TEXT = "it's :?msgID ${body} {{é}}";

  @TempDir static Path folder;
  @Autowired private CamelContext camel;
  @Autowired private ProducerTemplate template;
  @Autowired private DataSource dataSource;

  @DynamicPropertySource
  static void settings(DynamicPropertyRegistry settings) throws IOException {
    for (String name : List.of("http.yaml", "jdbc.xml", "lists.yaml")) {
      Files.copy(EXAMPLES.resolve(name), folder.resolve(name));
    }
    settings.add("baton.routes", folder::toString);
    settings.add("orders.url", () -> SERVICE.url("/orders"));
    settings.add("orders.token", () -> "50%");
  }

  @AfterAll
  static void stop() {
    SERVICE.close();
  }

  @BeforeEach
  void createTheTableFromTheComment() throws IOException {
    String example = Files.readString(EXAMPLES.resolve("jdbc.xml"));
    sql().execute("DROP TABLE IF EXISTS payments");
    sql().execute(example.substring(example.indexOf("CREATE TABLE"), example.indexOf("-->")));
  }

  @Test
  void httpSendsTheRoutesTokenWhateverTheProducerSent() {
    SERVICE.answer(call -> call.sendResponseHeaders(409, -1));
    for (String token : List.of("Bearer other", "Bearer 50%")) {
      Exchange order = message(Map.of("authorization", token));
      assertThat(template.send("direct:orders", order).getException()).isNull();
      assertThat(SERVICE.last().headers().get("Authorization")).containsExactly("Bearer 50%");
      assertThat(SERVICE.last().body()).asString(UTF_8).isEqualTo(TEXT);
    }
  }

  @Test
  void jdbcCommitsByItselfOutsideATransaction() {
    assertThat(template.send("direct:payments", message(Map.of())).getException()).isNull();
    assertThat(sql().queryForMap("SELECT * FROM payments").values())
        .containsExactly("m-1", null, 1L, TEXT);
  }

  @Test
  void jdbcCommitsAndRollsBackWithTheTransaction() {
    var transactions = new TransactionTemplate(new DataSourceTransactionManager(dataSource));
    for (boolean commit : List.of(false, true)) {
      transactions.executeWithoutResult(
          status -> {
            assertThat(template.send("direct:payments", transacted()).getException()).isNull();
            assertThat(batches()).containsExactly("b'1");
            if (!commit) {
              status.setRollbackOnly();
            }
          });
      assertThat(batches()).hasSize(commit ? 1 : 0);
    }
  }

  @Test
  void jdbcWritesNothingOnceItHasLostTheTransaction() {
    assertThat(template.send("direct:payments", transacted()).getException())
        .hasMessageContaining("another thread");
    assertThat(batches()).isEmpty();
  }

  @Test
  void aListIsInsertedAsOneBatchOrTakenApart() throws IOException {
    String example = Files.readString(EXAMPLES.resolve("lists.yaml"));
    sql().execute(example.substring(example.indexOf("CREATE TABLE"), example.indexOf("\n\n")));
    Envelope message = new Envelope(new BasicProperties(), TEXT.getBytes(UTF_8));
    for (String topic : List.of("direct:clicks", "direct:ticks")) {
      assertThat(template.send(topic, HandlerContext.list(camel, message, message)).getException())
          .isNull();
      assertThat(LossSearch.warnings((ModelCamelContext) camel, HandlerContext.topicOfLists(topic)))
          .isEmpty();
    }
    assertThat(sql().queryForList("SELECT CONCAT(msg_id, visit, step) FROM clicks", String.class))
        .containsExactly("m-1b1", "m-2b2");
  }

  private Exchange transacted() {
    Exchange exchange = message(Map.of("batchNo", "b'1"));
    exchange.getExchangeExtension().setTransacted(true);
    return exchange;
  }

  private Exchange message(Map<String, Object> headers) {
    return HandlerContext.delivery(camel, TEXT.getBytes(UTF_8), headers);
  }

  private List<String> batches() {
    return sql().queryForList("SELECT batch_no FROM payments", String.class);
  }

  private JdbcTemplate sql() {
    return new JdbcTemplate(dataSource);
  }
}
