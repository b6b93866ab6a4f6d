package io.baton.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.app.CamelSetup;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.support.Causes;
import io.baton.support.Refusal;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import javax.management.ObjectName;
import org.apache.camel.CamelContext;
import org.apache.camel.api.management.JmxSystemPropertyKeys;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.spring.boot.CamelAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;

class RoutesTest {
  private static final String YAML =
      """
      - route:
          id: mine
          from:
            uri: direct:orders
            steps:
              - setBody:
                  constant: café
      """;
  private static final String XML =
      """
      <routes>
        <route id="mine">
          <from uri="direct:orders"/>
          <setBody><constant>café</constant></setBody>
        </route>
      </routes>
      """;

  @TempDir Path folder;

  @EnableConfigurationProperties(Settings.class)
  static class Binding {}

  @Test
  void makesStoppedRoutesWhoseStepsAreNamedPerTopicInJmx() {
    // Camel's test support turns JMX off for the tests that come after it, too.
    DefaultCamelContext.clearOptions();
    System.clearProperty(JmxSystemPropertyKeys.DISABLED);
    run(
        context -> {
          assertThat(sample(context, "orders")).isEqualTo("hello orders");
          assertThat(sample(context, "order-events")).isEqualTo("hello order-events");
          ObjectName steps = name("org.apache.camel:type=processors,*");
          assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(steps, null))
              .map(name -> ObjectName.unquote(name.getKeyProperty("name")))
              .contains(
                  "baton.orders.owned",
                  "baton.orders.greet",
                  "baton.orders.choose",
                  "baton.order-events.choose",
                  "baton.order-events.owned",
                  "baton.order-events.greet");
        });
  }

  @Test
  void aUsersTemplateReplacesTheBuiltInOneEvenBesideItsCopy() throws IOException {
    write("sample.yaml", builtIn());
    write("mine.yaml", builtIn().replace("{{greeting}}", "bye"));
    run(context -> assertThat(sample(context, "orders")).isEqualTo("bye orders"));
  }

  @Test
  void refusesAnIdThatIsDefinedTwice() throws IOException {
    write("a.yaml", builtIn() + "# a");
    write("b.yaml", builtIn() + "# b");
    assertThat(report()).contains("template baton-sample is defined twice", "a.yaml", "b.yaml");
    write("a.yaml", YAML);
    write("b.yaml", YAML);
    assertThat(report()).contains("route mine is defined twice", "a.yaml", "b.yaml");
  }

  @Test
  void refusesAMisspeltReplacement() throws IOException {
    write("a.yaml", builtIn().replace("baton-sample", "baton-sampel"));
    assertThat(report()).contains("baton-sampel", "replaces no built-in one");
  }

  @ParameterizedTest
  @CsvSource({
    "a.YML,UTF-8",
    "a.b.Yaml,UTF-16LE",
    "a.XML,UTF-8",
    "a.xml,UTF-16LE",
    "a.xml,UTF-16BE"
  })
  void readsFilesAsWindowsSavesThem(String name, Charset charset) throws IOException {
    String text = name.matches("(?i).*xml") ? XML : YAML;
    Files.writeString(folder.resolve(name), "\uFEFF" + text.replace("\n", "\r\n"), charset);
    run(
        context -> {
          context.getBean(Routes.class).requireHandler(topic(context, "orders"));
          assertThat(call(context, "direct:orders")).isEqualTo("café");
        });
  }

  @Test
  void passesOverSubFoldersHiddenFilesAndFilesOfComments() throws IOException {
    Files.createDirectory(folder.resolve("examples"));
    write("examples/a.yaml", YAML);
    write("._a.yaml", "\0");
    write("later.yaml", "# nothing yet\n");
    run(context -> assertThat(context.getBean(CamelContext.class).getRoutes()).isEmpty());
  }

  @ParameterizedTest
  @CsvSource({
    "a.yaml, setBody, setBodie, line 6, setBodie",
    "a.yaml, 'uri: direct', 'uri: a: direct', line 4, mapping values",
    "a.yaml, '- route', '  route', a.yaml, must be a list",
    "a.yaml, direct:orders, nowhere:orders, line 4, nowhere",
    "a.xml, '<setBody><constant>café</constant></setBody>', '<to uri=\"bean:x\"/>', line 4, route mine",
    "a.xml, </route>, </rout>, line 5, end-tag",
    "a.xml, setBody, setBodie, line 4, setBodie",
    "a.xml, routes, project, a.xml, <project>"
  })
  void namesTheFileLineAndCause(String name, String good, String bad, String place, String cause)
      throws IOException {
    write(name, (name.endsWith("xml") ? XML : YAML).replace(good, bad));
    assertThat(report()).contains(name, place, cause);
  }

  @Test
  void namesARouteWithoutAnIdAfterItsFile() throws IOException {
    write("a.yaml", YAML.replace("id: mine", "").replace("direct:orders", "nowhere:x?key=hunter2"));
    assertThat(report()).contains("route a.yaml-1", "key=***,").doesNotContain("hunter2");
  }

  @Test
  void refusesAFileOverTheLimit() throws IOException {
    write("a.yaml", "#".repeat(1 << 20) + "\n");
    assertThat(report()).contains("a.yaml is larger than 1 MiB");
  }

  @Test
  void refusesAHandlerThatLeadsNowhere() {
    folder = folder.resolve("absent");
    run(
        context -> {
          Routes routes = context.getBean(Routes.class);
          assertThatThrownBy(() -> routes.requireHandler(topic(context, "orders")))
              .isInstanceOf(Refusal.class)
              .hasMessageContainingAll("direct:orders", "names no route", folder.toString());
          assertThatThrownBy(() -> routes.requireHandler(topic(context, "order-events")))
              .hasMessageContainingAll("baton.topics.order-events.handler", "htp")
              .hasMessageNotContaining("hunter2");
        });
  }

  private void run(Consumer<AssertableApplicationContext> test) {
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(CamelAutoConfiguration.class))
        .withUserConfiguration(Binding.class, Routes.class, CamelSetup.class)
        .withBean(RouteFiles.class, () -> new RouteFiles(folder, "classpath:templates/*.yaml"))
        .withPropertyValues(
            "camel.main.jmx-enabled=true",
            // As an environment variable TOPIC would: it must not win over the parameter.
            "topic=stray",
            "baton.routes=" + folder,
            "baton.topics.orders.concurrency=1",
            "baton.topics.order-events.handler=htp://me:hunter2@localhost/?key=hunter2")
        .run(test::accept);
  }

  private String report() {
    StringBuilder report = new StringBuilder();
    run(
        c ->
            report.append(
                Causes.find(c.getStartupFailure(), Refusal.class).orElseThrow().problem()));
    return report.toString();
  }

  private static String sample(ApplicationContext context, String name) {
    CamelContext camel = context.getBean(CamelContext.class);
    Topic topic = topic(context, name);
    context.getBean(Routes.class).instantiate(topic, "baton-sample", Map.of("greeting", "hello"));
    assertThat(camel.getRouteController().getRouteStatus(topic.id("sample")).isStopped()).isTrue();
    try {
      camel.getRouteController().startRoute(topic.id("sample"));
    } catch (Exception e) {
      throw new AssertionError(e);
    }
    return call(context, "direct:" + topic.id("sample"));
  }

  private static String call(ApplicationContext context, String uri) {
    CamelContext camel = context.getBean(CamelContext.class);
    return camel.createProducerTemplate().requestBody(uri, "", String.class);
  }

  private static Topic topic(ApplicationContext context, String name) {
    return new Topic(name, context.getBean(Settings.class).topics().get(name));
  }

  private static ObjectName name(String pattern) {
    try {
      return new ObjectName(pattern);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  private static String builtIn() throws IOException {
    return new ClassPathResource("templates/sample.yaml").getContentAsString(UTF_8);
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }
}
