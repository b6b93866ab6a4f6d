package io.baton.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.baton.config.Settings;
import io.baton.config.SettingsBinding;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class SettingsTest {
  @EnableConfigurationProperties(Settings.class)
  static class Binding {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          leese=5s                          | The nearest is baton.lease.
          topics.a.handlr=direct:a          | The nearest is baton.topics.a.handler.
          topics.a.retry.atempts=3          | The nearest is baton.topics.a.retry.attempts.
          topics.café.handler=direct:a      | baton.topics.café.handler is not a setting
          topics.a=direct:a                 | baton.topics.a has a value
          topics.Orders.handler=direct:a    | baton.topics.Orders is no name for a topic
          topics.a_b.handler=direct:a       | baton.topics.a_b is no name for a topic
          lease=1s                          | baton.lease is 1s. It must be from 2s to 1h.
          retention=500ms                   | baton.retention is 500ms
          topics.a.timeout=30               | baton.topics.a.timeout is 30, which has no unit
          topics.a.concurrency=0            | baton.topics.a.concurrency is 0
          topics.a.retry.attempts=0         | baton.topics.a.retry.attempts is 0
          topics.a.retry.delay=2m           | longer than baton.topics.a.retry.max-delay, 1m
          topics.a.exchange=                | baton.topics.a.exchange must have
          management-url=broker:15672       | baton.management-url must be like
          management-url=http://me:pw@host  | baton.management-url must be like
          api.token=two words               | baton.api.token must be
          api.token=${NOT_SET}              | baton.api.token holds a placeholder
          topics.a.strategy=pinned          | so baton.topics.a.pinned-ip must be
          topics.a.pinned-ip=10.0.0.7       | is claim, which does not use baton.topics.a.pinned-ip
          topics.a.window=10                | is claim, which does not use baton.topics.a.window
          topics.a.max-backlog=0            | baton.topics.a.max-backlog is 0
          topics.a.queue.max-length=-1      | baton.topics.a.queue.max-length is -1
          topics.a.queue.max-length-bytes=0 | baton.topics.a.queue.max-length-bytes is 0
          topics.a.queue.replicas=0         | baton.topics.a.queue.replicas is 0
          topics.a.queue.max-in-memory-length=0 | baton.topics.a.queue.max-in-memory-length is 0
          topics.a.queue.max-in-memory-bytes=0  | baton.topics.a.queue.max-in-memory-bytes is 0
          node.id=a?b                       | baton.node.id is 'a?b'
          node.ip=localhost                 | baton.node.ip is 'localhost'
          node.ip=10.0.0.256                | baton.node.ip is '10.0.0.256'
          node.ip=1::2::3                   | baton.node.ip is '1::2::3'
          """)
  void refusesAndNames(String flag, String report) {
    assertThat(refusal(flags("--baton." + flag))).contains(report);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pinned    | pinned-ip=localhost | baton.topics.a.pinned-ip must be a node's IPv4 or IPv6
          lowest-ip | pinned-ip=10.0.0.7  | is lowest-ip, which does not use baton.topics.a.pinned-ip
          lowest-ip | transactional=true  | baton.topics.a.transactional needs claim
          lowest-ip | window=0            | baton.topics.a.window must be from 1 to 65535
          lowest-ip | window=65536        | baton.topics.a.window must be from 1 to 65535
          """)
  void refusesWhatAStrategyCannotDo(String strategy, String flag, String report) {
    assertThat(refusal(flags("--baton.topics.a.strategy=" + strategy, "--baton.topics.a." + flag)))
        .contains(report);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          batch-no=json:/a,json:/b                      | Join places with ' + '
          batch-no[0]=json:/a                           | takes one text
          not-before=due                                | baton.topics.a.not-before is 'due'
          split=array                                   | It must be spring-batch
          split=spring-batch                            | baton.topics.a.batch-no must come from the body
          split=spring-batch batch-no=header:n          | baton.topics.a.batch-no must come from the body
          filter=paid                                   | must be a Camel simple predicate
          hooks.before-store=http://localhost/          | must name a route of yours
          retention=0s                                  | baton.topics.a.retention is 0s
          source-queue=baton.a.dead                     | one of the topic's own queues
          source-queue=q exchange=x                     | baton.topics.a.exchange cannot go with
          source-queue=q routing-key=k                  | baton.topics.a.routing-key cannot go with
          source-queue=q queue.replicas=3               | baton.topics.a.queue cannot go with
          source-queue=q strategy=lowest-ip             | baton.topics.a.source-queue needs
          not-before=json:/due strategy=lowest-ip       | baton.topics.a.not-before needs
          archive=1h strategy=lowest-ip                 | baton.topics.a.archive needs
          msg-id=generate strategy=lowest-ip            | is generate, which needs
          msg-id=generate on-conflict=dead-letter       | baton.topics.a.on-conflict cannot go with
          """)
  void refusesWhatNoProducerCanMean(String settings, String report) {
    assertThat(refusal(flags(ofTopic(settings)))).contains(report);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rate=50                     | such as 50/s or 1000/m
          rate=0/s                    | For no limit, leave it out
          rate=1000001/s              | must be 1 to 1000000 calls
          hopeless=200                | baton.topics.a.hopeless has "200"
          hopeless=java.lang.String   | the full name of an exception class
          hopeless=IOException        | such as java.io.IOException
          hopeless=                   | For no failure, write none
          outage.failures=none,503    | It must stand alone
          outage.batches=0            | set outage.failures to none
          archive=8d                  | retention, which is 7d
          per-call=0                  | must be from 1 to 2000
          per-transaction=2001        | must be from 1 to 2000
          per-transaction=2           | needs baton.topics.a.transactional to be true
          transactional=true per-transaction=2 per-call=3 | Remove per-transaction
          outage.max=0s               | baton.topics.a.outage.max is 0s
          """)
  void refusesWhatNamesNoFailureOrRate(String settings, String report) {
    assertThat(refusal(flags(ofTopic(settings)))).contains(report);
  }

  private static String[] ofTopic(String settings) {
    return Stream.of(settings.split(" "))
        .map(setting -> "--baton.topics.a." + setting)
        .toArray(String[]::new);
  }

  @Test
  void refusesATokenWithoutARoleOrWithAnothersValue() {
    assertThat(refusal(flags("--baton.api.token=s3cret", "--baton.api.tokens.ci.token=s3cret")))
        .contains("baton.api.tokens.ci.role", "is the same as baton.api.token")
        .doesNotContain("s3cret");
  }

  @Test
  void refusesNamesThatTheLedgerCannotHold() {
    String name = "n".repeat(101);
    assertThat(
            refusal(flags("--baton.node.id=" + name, "--baton.api.tokens." + name + ".role=read")))
        .contains("It must be 1 to 100 ASCII letters", "needs a name of 1 to 100");
  }

  @Test
  void refusesTwoTopicsOnOneSourceQueue() {
    assertThat(refusal(flags("--baton.topics.a.source-queue=q", "--baton.topics.b.source-queue=q")))
        .contains("name one queue");
  }

  @ParameterizedTest
  @CsvSource({
    "batch-no=json:/a routing-key=a.*,false",
    "on-conflict=drop,false",
    "batch-no=routing-key,true",
    "msg-id=generate,true",
    "retention=1d,true",
    "rate=5/s,true",
    "per-call=1,false",
    "per-call=2,true",
    "archive=1h,true",
    "transactional=true per-transaction=2,true",
    "hopeless=404,true",
    "outage.batches=3,true",
    "hooks.after-exhausted=direct:a,true"
  })
  void knowsWhichSettingsTheFirstReleaseWouldIgnore(String settings, boolean newer) {
    assertThat(bind(flags(ofTopic(settings))).allTopics().get(0).hasNewerSettings())
        .isEqualTo(newer);
  }

  @Test
  void aFilterKeepsWhatLooksLikeAPlaceholder() {
    String filter = "${body} != '${date:now:yyyy}'";
    assertThat(
            bind(flags("--body=other", "--baton.topics.a.filter=" + filter))
                .topics()
                .get("a")
                .filter())
        .isEqualTo(filter);
  }

  @Test
  void takesAPinAndLimits() {
    TopicSettings topic =
        bind(flags(
                "--baton.management-url=https://[fd00::7]:15671/rabbit",
                "--baton.topics.a.strategy=pinned",
                "--baton.topics.a.pinned-ip=fd00::7",
                "--baton.topics.a.window=65535",
                "--baton.topics.a.queue.max-length-bytes=2GB",
                "--baton.topics.a.queue.overflow=dead-letter"))
            .topics()
            .get("a");
    assertThat(topic.pinnedIp()).isEqualTo("fd00::7");
    assertThat(topic.queue().maxLengthBytes().toBytes()).isEqualTo(2L << 30);
    assertThat(topic.queue().overflow()).isEqualTo(TopicSettings.Overflow.DEAD_LETTER);
  }

  @Test
  void refusesATransactionAroundHttp() {
    assertThat(
            refusal(
                flags(
                    "--baton.topics.a.transactional=true",
                    "--baton.topics.a.handler=http://localhost/")))
        .contains("baton.topics.a.transactional", "baton.topics.a.handler");
  }

  @ParameterizedTest
  @ValueSource(strings = {"10.0.0.7", "::1", "fd00::a:7"})
  void takesLiteralAddresses(String ip) {
    assertThat(bind(flags("--baton.node.ip=" + ip)).node().ip()).isEqualTo(ip);
  }

  @Test
  void readsBothSpellingsOfAVariableAndIgnoresKubernetes() {
    Settings settings =
        bind(
            variables(
                Map.of(
                    "BATON_TOPICS_A_RETRY_MAX_DELAY", "2m",
                    "BATON_TOPICS_A_ROUTINGKEY_0", "x",
                    "BATON_TOPICS_B_RETRY_MAXDELAY", "3m",
                    "BATON_TOPICS_C", "",
                    "BATON_PORT_8080_TCP", "tcp://10.0.0.1:8080",
                    "BATON_SERVICE_HOST", "10.0.0.1")));
    assertThat(settings.topics()).containsOnlyKeys("a", "b", "c");
    assertThat(settings.topics().get("a").routingKey()).containsExactly("x");
    assertThat(settings.topics().get("a").retry().maxDelay()).isEqualTo(Duration.ofMinutes(2));
    assertThat(settings.topics().get("b").retry().maxDelay()).isEqualTo(Duration.ofMinutes(3));
  }

  @Test
  void refusesAnUnknownVariable() {
    assertThat(refusal(variables(Map.of("BATON_LEESE", "5s"))))
        .isEqualTo("BATON_LEESE is not a setting. The nearest is BATON_LEASE.");
  }

  @Test
  void aVariableAdjustsADashedTopicButCannotIntroduceIt() throws IOException {
    PropertySource<?> file = yaml("baton.topics.order-events.concurrency: 2");
    PropertySource<?> variable = variables(Map.of("BATON_TOPICS_ORDER_EVENTS_HANDLER", "log:a"));
    assertThat(bind(variable, file).allTopics()).map(Topic::handler).containsExactly("log:a");
    assertThat(refusal(variable)).contains("BATON_TOPICS_ORDER_EVENTS_HANDLER is not a setting");
    assertThat(refusal(variables(Map.of("BATON_TOPICS_ORDEREVENTS_HANDLER", "log:a")), file))
        .contains("differ only by '-'");
  }

  @Test
  void aTopicNeedsNoSettingOfItsOwn() throws IOException {
    Settings settings =
        bind(
            flags("--baton.topics.c.routingKey=z"),
            yaml(
                """
                baton:
                  node:
                  topics:
                    a:
                    c:
                      routing-key: [x, y]
                    2024:
                      concurrency: 1
                """));
    assertThat(settings.topics()).containsOnlyKeys("a", "c", "2024");
    assertThat(settings.topics().get("a").retry().attempts()).isEqualTo(5);
    assertThat(settings.topics().get("c").routingKey()).containsExactly("z");
  }

  @Test
  void namesTheLineOfBrokenYamlWithoutQuotingIt() {
    Throwable failure = catchThrowable(() -> yaml("spring:\n\tpassword: hunter2"));
    assertThat(new RefusalAnalyzer().analyze(failure).getDescription())
        .contains("line 2", "TAB")
        .doesNotContain("hunter2");
  }

  private static Settings bind(PropertySource<?>... sources) {
    try (var context = new AnnotationConfigApplicationContext()) {
      MutablePropertySources all = context.getEnvironment().getPropertySources();
      all.remove("systemEnvironment");
      for (PropertySource<?> source : sources) {
        all.addLast(source);
      }
      context.register(Binding.class, SettingsBinding.class);
      context.refresh();
      return context.getBean(Settings.class);
    }
  }

  private static String refusal(PropertySource<?>... sources) {
    Throwable failure = catchThrowable(() -> bind(sources));
    assertThat(failure).isNotNull();
    return new RefusalAnalyzer().analyze(failure).getDescription();
  }

  private static PropertySource<?> flags(String... flags) {
    return new SimpleCommandLinePropertySource(flags);
  }

  private static PropertySource<?> variables(Map<String, Object> variables) {
    return new SystemEnvironmentPropertySource("systemEnvironment", variables);
  }

  private static PropertySource<?> yaml(String text) throws IOException {
    return new SettingsFile().load("file", new ByteArrayResource(text.getBytes(UTF_8))).get(0);
  }
}
