package io.baton.broker;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.rabbitmq.client.ConnectionFactory;
import io.baton.app.CamelSetup;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.rig.ManagementMock;
import io.baton.rig.ManagementMock.Reply;
import io.baton.rig.ManagementMock.Request;
import io.baton.route.RouteFiles;
import io.baton.route.Routes;
import io.baton.route.endpoint.HandlerComponents;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.RouteClient;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.component.http.springboot.HttpComponentAutoConfiguration;
import org.apache.camel.spring.boot.CamelAutoConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** What the watch makes of the management API's answers, through the built-in route. */
class PolicyWatchTest {
  private static final String NO_POLICY = "'effective_policy_definition':{}";
  private static final String SHORT =
      "'policy':'short','effective_policy_definition':{'max-length':5}";
  private static final String NO_STATISTICS = "'arguments':{}";

  private static ConfigurableApplicationContext context;
  private static Topology topology;
  private static RouteClient route;

  private final Logger logger = (Logger) LoggerFactory.getLogger(PolicyWatch.class);
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();
  private final ManagementMock api = new ManagementMock();
  private final Map<String, String> answers = new ConcurrentHashMap<>();
  private final PolicyWatch watch =
      new PolicyWatch(
          topology,
          new ManagementClient(route, new ManagementClient.Login(api.url(), "/", () -> "Basic x")));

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
                "--baton.topics.orders.strategy=claim",
                "--baton.routes=target/no-routes",
                "--camel.main.jmx-enabled=false");
    Topic topic = context.getBean(Settings.class).allTopics().get(0);
    context.getBean(Routes.class).instantiate(topic, "baton-management", Map.of());
    CamelContext camel = context.getBean(CamelContext.class);
    camel.getRouteController().startRoute(topic.id("management"));
    route = new RouteClient(camel, "direct:" + topic.id("management"));
    Scheduler scheduler = new Scheduler(new RecordedFatalErrors());
    Broker nowhere =
        new Broker(new ConnectionFactory(), List.of(), "a", Duration.ofSeconds(10), scheduler);
    topology = new Topology(nowhere, topic, "a");
  }

  @AfterAll
  static void stopRoute() {
    context.close();
  }

  @BeforeEach
  void answerWithoutPolicies() {
    answers.put("overview", "{'rabbitmq_version':'4.2.5'}");
    answers.put("policies/%2F", "[]");
    answers.put("operator-policies/%2F", "[]");
    Stream.of("in", "dead", "node.a", "will.a").forEach(queue -> describe(queue, NO_POLICY));
    api.behave(this::answer);
  }

  @BeforeEach
  void listenToTheLog() {
    log.start();
    logger.setLevel(Level.INFO);
    logger.addAppender(log);
  }

  @AfterEach
  void stopApiAndListening() {
    logger.detachAppender(log);
    logger.setLevel(null);
    api.close();
  }

  @Test
  void aWarningIsLoggedWhenItAppearsAndLeavesWithItsPolicy() {
    assertThat(watch.run()).isEqualTo(Duration.ofSeconds(30));
    assertThat(watch.hasAnswered()).isTrue();
    assertThat(watch.warnings()).isEmpty();

    describe("dead", SHORT);
    watch.run();
    watch.run();
    String warning =
        "The policy \"short\" sets max-length to 5 on baton.orders.dead, so the oldest message of a"
            + " full queue is lost (promise 1); remove the key, or give this queue a policy of"
            + " higher priority without it.";
    assertThat(watch.warnings()).containsExactly(warning);
    assertThat(watch.deadQueueMayDrop()).isTrue();
    assertThat(log.list).map(ILoggingEvent::getFormattedMessage).containsExactly(warning);

    describe("dead", "'policy':null,'effective_policy_definition':[]");
    watch.run();
    assertThat(watch.warnings()).isEmpty();
    assertThat(watch.deadQueueMayDrop()).isFalse();
  }

  @Test
  void eachKeyIsLaidToThePolicyThatItComesFrom() {
    answers.put(
        "operator-policies/%2F", "[{'name':'cap','definition':{'max-length':5,'expires':99}}]");
    describe(
        "dead",
        "'policy':'own','operator_policy':'cap',"
            + "'effective_policy_definition':{'max-length':5,'expires':7}");

    watch.run();

    assertThat(beginnings())
        .containsExactly(
            "The policy \"own\" sets expires to 7",
            "The operator policy \"cap\" sets max-length to 5");
  }

  @Test
  void withoutStatisticsThePolicyIsWorkedOut() {
    describe("dead", NO_STATISTICS);
    answers.put(
        "policies/%2F",
        """
        [{'name':'low','pattern':'','priority':0,'definition':{'message-ttl':1}},
         {'name':'own','pattern':'orders','priority':1,'apply-to':'quorum_queues',
          'definition':{'max-length':50,'expires':7,'delivery-limit':-1}},
         {'name':'other','pattern':'^orders','priority':9,'definition':{'message-ttl':1}},
         {'name':'classic','pattern':'','priority':9,'apply-to':'classic_queues','definition':{}},
         {'name':'mirror','pattern':'','priority':9,'definition':{'ha-mode':'all'}},
         {'name':'pcre','pattern':'(?P<n>x)','priority':9,'definition':{}},
         null, 7, {}]
        """);
    answers.put(
        "operator-policies/%2F",
        "[{'name':'cap','pattern':'dead$',"
            + "'definition':{'max-length':5,'expires':99,'delivery-limit':3}}]");

    watch.run();

    assertThat(beginnings())
        .containsExactly(
            "The operator policy \"cap\" sets delivery-limit to 3",
            "The policy \"own\" sets expires to 7",
            "The operator policy \"cap\" sets max-length to 5");
  }

  @ParameterizedTest
  @CsvSource({"4.3.5, '1,2,3', 1", "4.3.5, 1, 0", "4.2.5, '1,2,3', 0"})
  void onlyAClusterOf43NeedsItsWaitBounded(String version, String members, int warnings) {
    answers.put("overview", "{'rabbitmq_version':'" + version + "'}");
    describe("dead", NO_POLICY + ",'members':[" + members + "]");

    watch.run();

    assertThat(watch.hasAnswered()).isTrue();
    assertThat(watch.warnings()).hasSize(warnings).allMatch(text -> text.contains("set_policy"));
  }

  @ParameterizedTest
  @CsvSource({"401, {}", "404, {}", "200, <html>", "200, ''", "200, {}", "200, []"})
  void anApiThatDoesNotAnswerIsAskedQuietlyAndEverLessOften(int status, String body) {
    api.reply(status, body);

    assertThat(Stream.generate(watch::run).limit(10).map(Duration::toSeconds))
        .containsExactly(2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 300L, 300L);
    assertThat(watch.hasAnswered()).isFalse();
    assertThat(log.list).isEmpty();

    api.behave(this::answer);
    watch.run();
    api.reply(status, body);
    assertThat(watch.run()).isEqualTo(Duration.ofSeconds(2));
  }

  @Test
  void whatTheApiSaidLastStandsWhileItIsAway() {
    describe("dead", SHORT);
    watch.run();
    api.close();

    watch.run();

    assertThat(watch.hasAnswered()).isTrue();
    assertThat(watch.deadQueueMayDrop()).isTrue();
    assertThat(watch.warnings()).hasSize(1);
  }

  private List<String> beginnings() {
    return watch.warnings().stream().map(text -> text.split(" on baton")[0]).toList();
  }

  private void describe(String queue, String fields) {
    String name = "baton.orders." + queue;
    answers.put("queues/%2F/" + name, "{'name':'" + name + "'," + fields + "}");
  }

  private Reply answer(Request request) {
    String answer = answers.get(request.target().replaceAll("^/api/|\\?.*", ""));
    return answer == null ? new Reply(404, "{}") : new Reply(200, answer.replace('\'', '"'));
  }
}
