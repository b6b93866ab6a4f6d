package io.baton.runtime;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.baton.app.CamelSetup;
import io.baton.call.CallGate;
import io.baton.config.Settings;
import io.baton.demo.Recorder;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.route.endpoint.HandlerChecks;
import io.baton.route.endpoint.HandlerComponents;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.RouteClient;
import io.baton.support.Scheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.spring.boot.CamelAutoConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

class ReloaderTest {
  private static final String ORDERS =
      """
      - route:
          id: orders
          from:
            uri: direct:orders
            steps:
              - filter:
                  simple: "${body} == null"
                  steps:
                    - to: log:orders
              - to: direct:answer
      """;
  private static final String ANSWER =
      """
      <routes>
        <route id="answer">
          <from uri="direct:answer"/>
          <setBody><constant>old</constant></setBody>
        </route>
      </routes>
      """;
  private static final String NEW_ANSWER = ANSWER.replace("old", "new");

  private final AnnotationConfigApplicationContext node = new AnnotationConfigApplicationContext();
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();
  private final Logger logger = (Logger) LoggerFactory.getLogger("io.baton");
  @TempDir Path folder;
  private CamelContext camel;

  /** Made once, as a topic's is. */
  private RouteClient handler;

  @ImportAutoConfiguration(CamelAutoConfiguration.class)
  @EnableConfigurationProperties(Settings.class)
  @Import({
    HandlerComponents.class,
    HandlerChecks.class,
    RouteFiles.class,
    CamelSetup.class,
    Routes.class,
    RouteChecks.class,
    CallGate.class,
    Scheduler.class,
    RecordedFatalErrors.class,
    Reloader.class
  })
  static class Parts {
    @Bean
    DataSource dataSource() {
      return new TransactionAwareDataSourceProxy(new DriverManagerDataSource("jdbc:h2:mem:"));
    }
  }

  @AfterEach
  void stop() {
    logger.detachAppender(log);
    logger.setLevel(null);
    logger.setAdditive(true);
    node.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct:orders", "seda:orders?waitForTaskToComplete=Always"})
  void savedAddedAndRemovedFilesTakeEffect(String uri) throws Exception {
    String orders = ORDERS.replace("direct:orders", uri);
    write("orders.yaml", orders);
    write("answer.xml", ANSWER);
    start(uri);

    write("answer.xml", NEW_ANSWER);
    assertThat(reload()).containsExactly("Reloaded " + folder.resolve("answer.xml"));
    assertThat(call()).isEqualTo("new");

    Files.delete(folder.resolve("answer.xml"));
    write("other.xml", ANSWER.replace("answer", "other").replace("old", "other"));
    write("orders.yaml", orders.replace("direct:answer", "direct:other"));
    assertThat(reload()).singleElement().asString().startsWith("Reloaded");
    assertThat(call()).isEqualTo("other");
    assertThat(camel.getRouteIds()).containsExactlyInAnyOrder("orders", "other");
  }

  /** One after another on one node, so that none may leave a trace. */
  @Test
  void brokenFilesLeaveTheOldRoutesAndSayWhyOnce() throws Exception {
    startWithBothFiles();

    refuses(ORDERS.replace("uri: direct", "uri: a: direct"), "line 4", "mapping values");
    refuses(ORDERS.replace("- to: log", "- too: log"), "line 9", "too");
    refuses(ORDERS.replace("log:orders", "nowhere:x"), "line 9", "nowhere");
    refuses(ORDERS.replace("log:orders", "log:x?levle=WARN"), "line 9", "levle");
    refuses(ORDERS.replace("log:orders", "bean:nobody"), "line 9", "nobody");
    refuses(ORDERS.replace("log:orders", "direct:anwser"), "line 9", "direct:anwser");
    refuses(ORDERS.replace("log:orders", "'{{unset}}'"), "line 9", "unset");
    refuses(ORDERS.replace("${body}", "${bodie}"), "line 6", "bodie");
    refuses(
        ORDERS.replace("log:orders", "jdbc:dataSource?resetAutoCommit=true"),
        "line 9",
        "resetAutoCommit");
    refuses(ORDERS.replace("id: orders", "id: answer"), "twice", "answer.xml, line 2");
    refuses(ORDERS + ORDERS, "twice", "line 1 ", "line 11");
    refuses(ORDERS + ORDERS.replace("id: orders", "id: twin"), "line 14", "Multiple consumers");
    refuses(ORDERS.replace("direct:orders", "direct:renamed"), "names no route");
    refuses(ORDERS.substring(0, ORDERS.indexOf("      steps:")), "line ");
    refuses("- rou", "line 1", "must be a list");
    refuses("", "is empty");
    refuses("[".repeat(100_000), "is broken");

    write("orders.yaml", ORDERS);
    Files.delete(folder.resolve("answer.xml"));
    assertRefused("answer.xml", "direct:answer", "orders.yaml, line 10");
    write("answer.xml", ANSWER.replace("</route>", ""));
    assertRefused("answer.xml", "line 6");
    write("answer.xml", ANSWER.replace("setBody", "setBodie"));
    assertRefused("answer.xml", "line 4");

    write("answer.xml", NEW_ANSWER);
    write("orders.yaml", ORDERS + "# mended\n");
    assertThat(reload()).singleElement().asString().startsWith("Reloaded");
    assertThat(call()).isEqualTo("new");
  }

  @Test
  void aSavedRouteThatCanLoseWorkTakesEffectWithAWarning() throws Exception {
    startWithBothFiles();
    write("orders.yaml", ORDERS.replace("log:orders", "mock:orders"));
    assertThat(reload())
        .satisfiesExactly(
            line -> assertThat(line).contains("lost work as handled", "orders.yaml, line 9"),
            line -> assertThat(line).startsWith("Reloaded"));
  }

  @Test
  void aFileThatIsStillBeingWrittenIsLeftAlone() throws Exception {
    startWithBothFiles();
    for (int length = 0; length < NEW_ANSWER.length(); length += 10) {
      write("answer.xml", NEW_ANSWER.substring(0, length));
      node.getBean(Reloader.class).poll();
    }
    assertThat(log.list).isEmpty();
    assertThat(call()).isEqualTo("old");
  }

  @Test
  void followsTheLinksOfAConfigMap() throws Exception {
    write("orders.yaml", ORDERS);
    mount("..1", ANSWER);
    Files.createSymbolicLink(folder.resolve("answer.xml"), Path.of("..data/answer.xml"));
    start("direct:orders");

    mount("..2", NEW_ANSWER);
    reload();
    assertThat(call()).isEqualTo("new");
  }

  @Test
  void templatesAndTheRoutesTheyCallNeedARestartButHoldNothingBack() throws Exception {
    String ingress =
        Files.readString(Path.of("routes/ingress.yaml"))
            .replaceFirst("steps:\n", "steps:\n          - to: direct:audit\n");
    write("ingress.yaml", ingress);
    write("audit.xml", ANSWER.replace("answer", "audit"));
    startWithBothFiles();

    write("ingress.yaml", ingress.replace("audit", "other"));
    write("audit.xml", NEW_ANSWER.replace("answer", "audit"));
    assertThat(reload()).hasSize(2).allMatch(line -> line.contains("Restart the node"));
    write("answer.xml", NEW_ANSWER);
    assertThat(reload()).containsExactly("Reloaded " + folder.resolve("answer.xml"));
    assertThat(camel.createProducerTemplate().requestBody("direct:audit", "")).isEqualTo("old");
  }

  @Test
  void aStoppedRouteStaysStopped() throws Exception {
    startWithBothFiles();
    camel.getRouteController().stopRoute("answer");

    write("answer.xml", NEW_ANSWER);
    reload();
    assertThat(camel.getRouteController().getRouteStatus("answer").isStopped()).isTrue();
    camel.getRouteController().startRoute("answer");
    assertThat(call()).isEqualTo("new");
  }

  @Test
  void anHttpHandlerOutlivesARouteWithItsUri() throws Exception {
    try (Recorder service = new Recorder()) {
      write("orders.yaml", ORDERS.replace("direct:answer", service.url()));
      start(service.url());
      call();

      Files.delete(folder.resolve("orders.yaml"));
      assertThat(reload()).singleElement().asString().startsWith("Reloaded");
      call();
      assertThat(service.calls()).hasSize(2);
    }
  }

  private void refuses(String orders, String... words) throws Exception {
    write("orders.yaml", orders);
    assertRefused("orders.yaml", words);
  }

  private void assertRefused(String file, String... words) throws Exception {
    assertThat(reload())
        .singleElement()
        .asString()
        .contains("old routes stay", file)
        .contains(words);
    assertThat(call()).isEqualTo("old");
    assertThat(camel.getRouteIds()).containsExactlyInAnyOrder("orders", "answer");
  }

  private void startWithBothFiles() throws IOException {
    write("orders.yaml", ORDERS);
    write("answer.xml", ANSWER);
    start("direct:orders");
  }

  private void start(String uri) {
    TestPropertyValues.of(
            "baton.routes=" + folder,
            "baton.topics.orders.handler=" + uri,
            "baton.topics.orders.transactional=true")
        .applyTo(node);
    node.register(Parts.class);
    node.refresh();
    camel = node.getBean(CamelContext.class);
    handler = new RouteClient(camel, uri);
    log.start();
    logger.setLevel(ch.qos.logback.classic.Level.INFO);
    logger.setAdditive(false);
    logger.addAppender(log);
  }

  /** What is logged during more looks at the folder than a change needs. */
  private List<String> reload() throws InterruptedException {
    log.list.clear();
    for (int look = 0; look < 4; look++) {
      node.getBean(Reloader.class).poll();
    }
    return log.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
  }

  private String call() {
    Exchange exchange = handler.newExchange();
    exchange.getMessage().setHeader("msgID", "m-1");
    exchange.getMessage().setHeader("batonPosition", 1);
    handler.send(exchange);
    assertThat(exchange.getException()).isNull();
    return exchange.getMessage().getBody(String.class);
  }

  private void mount(String version, String answer) throws IOException {
    Files.createDirectory(folder.resolve(version));
    write(version + "/answer.xml", answer);
    Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of(version));
    Files.move(link, folder.resolve("..data"), ATOMIC_MOVE);
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }
}
