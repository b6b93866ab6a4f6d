package io.baton.cluster.leader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.baton.app.CamelSetup;
import io.baton.broker.ManagementClient;
import io.baton.broker.ManagementClient.Listed;
import io.baton.cluster.NodeIdentity;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.rig.ManagementMock;
import io.baton.rig.ManagementMock.Reply;
import io.baton.rig.ManagementMock.Request;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.route.endpoint.HandlerComponents;
import io.baton.support.Ip;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.RouteClient;
import io.baton.support.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.CamelContext;
import org.apache.camel.component.http.springboot.HttpComponentAutoConfiguration;
import org.apache.camel.spring.boot.CamelAutoConfiguration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** What lowest-ip makes of the management API's answers, through the built-in route. */
class ManagementTest {
  private static final String QUEUE = "baton.orders.node.a";

  private static ConfigurableApplicationContext context;
  private static Topic topic;
  private static RouteClient route;

  private final ManagementMock api = new ManagementMock();
  private final ManagementClient management = management(api.url(), "/");

  @ImportAutoConfiguration({CamelAutoConfiguration.class, HttpComponentAutoConfiguration.class})
  @EnableConfigurationProperties(Settings.class)
  @Import({HandlerComponents.class, RouteFiles.class, CamelSetup.class, Routes.class})
  static class Parts {}

  @BeforeAll
  static void startRoute() throws Exception {
    context =
        new SpringApplicationBuilder(Parts.class)
            .web(WebApplicationType.NONE)
            .run(
                "--baton.topics.orders.strategy=lowest-ip",
                "--baton.routes=target/no-routes",
                "--camel.main.jmx-enabled=false");
    topic = context.getBean(Settings.class).allTopics().get(0);
    context.getBean(Routes.class).instantiate(topic, "baton-management", Map.of());
    CamelContext camel = context.getBean(CamelContext.class);
    camel.getRouteController().startRoute(topic.id("management"));
    route = new RouteClient(camel, "direct:" + topic.id("management"));
  }

  @AfterAll
  static void stopRoute() {
    context.close();
  }

  @AfterEach
  void stopApi() {
    api.close();
  }

  @ParameterizedTest
  @CsvSource({
    "'', /, /api/consumers/%2F?",
    "/api/, /, /api/consumers/%2F?",
    "/rabbit/, a b/c+d%é?, /rabbit/api/consumers/a%20b%2Fc%2Bd%25%C3%A9%3F?"
  })
  void theVhostIsOneEncodedSegment(String path, String vhost, String target) throws IOException {
    management(api.url() + path, vhost).consumerOf(QUEUE);

    assertThat(api.requests()).map(Request::authorization).containsExactly("Basic secret");
    assertThat(api.requests().get(0).target()).startsWith(target);
  }

  @Test
  void queueAndVhostMustMatchExactly() throws IOException {
    String others =
        String.join(
            ",",
            consumer(QUEUE + "b", "/", "10.0.0.1"),
            consumer("old." + QUEUE, "/", "10.0.0.2"),
            consumer("baton.orders.node", "/", "10.0.0.3"),
            consumer(QUEUE, "/staging", "10.0.0.4"));
    api.reply(200, "[" + others + "]");
    assertThat(management.consumerOf(QUEUE)).isEmpty();

    api.reply(200, "[" + others + "," + consumer(QUEUE, "/", "fd00::9") + "]");
    assertThat(management.consumerOf(QUEUE)).contains(new Listed(ip("fd00::9")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[]",
        "{\"items\":[],\"page_count\":0}",
        "[null, 7, [], {}, {\"queue\":[]}, {\"queue\":{\"name\":7}}]"
      })
  void anEmptyOrOddListNamesNobody(String answer) throws IOException {
    api.reply(200, answer);

    assertThat(management.consumerOf(QUEUE)).isEmpty();
    assertThat(api.requests()).hasSize(1);
  }

  @Test
  void pagesAreReadToTheLast() throws IOException {
    api.behave(
        request -> {
          String queue = request.target().endsWith("&page=3") ? QUEUE : "other";
          return new Reply(
              200, "{\"page_count\":3,\"items\":[" + consumer(queue, "/", "10.0.0.9") + "]}");
        });

    assertThat(management.consumerOf(QUEUE)).contains(new Listed(ip("10.0.0.9")));
    assertThat(management.consumerOf("absent")).isEmpty();
    assertThat(api.requests()).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "{}", "null", "{\"peer_host\":\"undefined\"}"})
  void aConsumerMayComeWithoutItsAddress(String details) throws IOException {
    api.reply(200, "[" + consumerWith(QUEUE, "/", details) + "]");

    assertThat(management.consumerOf(QUEUE)).contains(new Listed(null));
  }

  @ParameterizedTest
  @CsvSource({
    "200, <html>Sign in</html>, baton.management-url",
    "200, '[{\"queue\":', no JSON",
    "200, '', no list",
    "200, '{\"error\":\"busy\"}', no list",
    "401, '{\"reason\":\"Not management user\"}', Not management user",
    "503, <html>Later</html>, HTTP 503"
  })
  void anythingElseIsAnOutageThatNamesItsCause(int status, String answer, String cause) {
    api.reply(status, answer);

    assertThatIOException()
        .isThrownBy(() -> management.consumerOf(QUEUE))
        .withMessageContaining(cause)
        .withMessageNotContaining("secret");
  }

  @Test
  @Timeout(30)
  void aSlowApiIsGivenUp() {
    api.behave(
        request -> {
          new CountDownLatch(1).await();
          return new Reply(200, "[]");
        });

    assertThatIOException()
        .isThrownBy(() -> management.consumerOf(QUEUE))
        .withMessageContaining("within 3 s");
  }

  @Test
  void aDeadApiDoesNotHoldUpTheStart() {
    api.close();
    try (LowestIpChoice choice = choice(true)) {
      await().until(() -> choice.remark().orElseThrow().contains("unavailable"));

      assertThat(choice.isPending()).isFalse();
      assertThat(choice.isNominated()).isFalse();
    }
  }

  @Test
  void aNodeRanksByTheAddressThatTheBrokerSeesOnceThatIsKnown() {
    api.reply(200, "[" + consumerWith(QUEUE, "/", "[]") + "]");
    try (LowestIpChoice choice = choice(false)) {
      await().until(() -> api.requests().size() > 1);
      assertThat(choice.isNominated()).isFalse();

      api.reply(200, "[" + consumer(QUEUE, "/", "10.0.0.9") + "]");
      await().until(choice::isNominated);
      assertThat(choice.ip()).isEqualTo(ip("10.0.0.9"));
    }
  }

  @Test
  void anAnnouncedAddressWins() {
    api.reply(200, "[" + consumer(QUEUE, "/", "10.0.0.9") + "]");
    try (LowestIpChoice choice = choice(true)) {
      await().until(choice::isNominated);

      assertThat(choice.ip()).isEqualTo(ip("172.16.0.2"));
    }
  }

  private LowestIpChoice choice(boolean announced) {
    NodeIdentity self = new NodeIdentity("a", "172.16.0.2", "process", Duration.ofSeconds(10));
    var choice =
        new LowestIpChoice(
            topic, self, announced, management, QUEUE, new Scheduler(new RecordedFatalErrors()));
    choice.start();
    return choice;
  }

  private static ManagementClient management(String url, String vhost) {
    return new ManagementClient(
        route, new ManagementClient.Login(url, vhost, () -> "Basic secret"));
  }

  private static String consumer(String queue, String vhost, String peer) {
    return consumerWith(queue, vhost, "{\"peer_host\":\"" + peer + "\"}");
  }

  private static String consumerWith(String queue, String vhost, String details) {
    return "{\"queue\":{\"name\":\"%s\",\"vhost\":\"%s\"},\"channel_details\":%s}"
        .formatted(queue, vhost, details);
  }

  private static Ip ip(String text) {
    return Ip.parse(text).orElseThrow();
  }

  private static ConditionFactory await() {
    return Awaitility.await().atMost(Duration.ofSeconds(30));
  }
}
