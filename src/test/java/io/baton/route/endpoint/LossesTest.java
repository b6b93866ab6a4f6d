package io.baton.route.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.config.Topic;
import io.baton.route.LossSearch;
import io.baton.support.Causes;
import io.baton.support.Deadline;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** Runs Camel's steps around work that fails, and compares what they do with what Baton says. */
@CamelSpringBootTest
@DirtiesContext
@SpringBootTest(
    classes = HandlerContext.class,
    webEnvironment = WebEnvironment.NONE,
    properties = {
      "baton.routes=src/test/resources/losses",
      "camel.main.shutdown-timeout=1",
      "logging.level.org.apache.camel.processor=off"
    })
class LossesTest {
  private static final Receiver SERVICE = new Receiver(0);
  private static final Pattern PLACE = Pattern.compile("(src/test/\\S+), line (\\d+)\\)");

  @TempDir static Path folder;
  @Autowired private CamelContext camel;
  @Autowired private ProducerTemplate template;

  @DynamicPropertySource
  static void settings(DynamicPropertyRegistry settings) throws IOException {
    SERVICE.answer(call -> call.sendResponseHeaders(503, -1));
    Files.createFile(folder.resolve("taken"));
    settings.add("failing.url", () -> SERVICE.url("/"));
    settings.add("folder", folder::toString);
  }

  @AfterAll
  static void stop() {
    SERVICE.close();
  }

  @ParameterizedTest
  @CsvSource({
    "aggregate, per-call",
    "resequence, sequence.from",
    "wireTap, Use to",
    "onCompletion, Move its steps",
    "seda, waitForTaskToComplete=Always",
    "sample, Use filter",
    "doCatch, throwException",
    "handled, Remove handled",
    "continued, Remove continued",
    "deadLetterChannel, on-exhausted",
    "sharedChannel, on-exhausted",
    "onFallback, Remove onFallback",
    "ignoreException, Remove ignoreException",
    "splitStrategy, stopOnException",
    "multicastTimeout, Remove its timeout",
    "rollbackInSplit, Use throwException",
    "aggregateOnException, Remove aggregateOnException",
    "ignoreInvalid, ignores invalid endpoints",
    "noRecipient, validate",
    "noAddress, validate",
    "noConsumer, Remove failIfNoConsumers",
    "status, okStatusCodeRange",
    "fileExists, fileExist=Override",
    "mock, Name a real endpoint",
    "indirect, Use to"
  })
  void warnsOfARouteThatSucceedsWithoutItsWork(String route, String cure) throws IOException {
    Exchange call = call(route);
    assertThat(call.getException()).isNull();
    assertThat(call.isRollbackOnly()).isFalse();
    assertWarned(route, cure);
  }

  @Test
  void warnsOfASplitThatGoesOnPastAFailedItemOfAList() {
    assertThat(
            LossSearch.warnings(
                (ModelCamelContext) camel, HandlerContext.topicOfLists("direct:sound-split")))
        .singleElement()
        .asString()
        .contains("out of order", "stopOnException");
  }

  @Test
  void warnsOfAnIdempotentConsumerThatTakesARetryForADuplicate() throws IOException {
    assertThat(call("idempotentConsumer").getException()).isNotNull();
    assertThat(call("idempotentConsumer").getException()).isNull();
    assertWarned("idempotentConsumer", "msg-id");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "seda",
        "threads",
        "delay",
        "split",
        "multicast",
        "recipients",
        "slip",
        "validated",
        "enrich",
        "failover",
        "loop",
        "rethrow",
        "finally"
      })
  void saysNothingOfARouteThatFailsWithItsWork(String route) {
    assertThat(call("sound-" + route).getException()).isNotNull();
    assertThat(warnings("direct:sound-" + route)).isEmpty();
  }

  @Test
  void saysNothingOfALossThatTheRouteAccepts() {
    assertThat(warnings("direct:accepted")).isEmpty();
  }

  @Test
  void aRouteThatCannotBeSearchedStopsNoStart() throws Exception {
    RouteBuilder.addRoutes(camel, java -> java.from("direct:java").routeId("java").enrich("log:a"));
    var step = ((ModelCamelContext) camel).getRouteDefinition("java").getOutputs().get(0);
    ((EnrichDefinition) step).setExpression((ExpressionDefinition) null);
    assertThat(warnings("direct:java")).singleElement().asString().contains("could not all be");
  }

  @Test
  void namesTheSettingWhenTheHandlerItselfLoses() {
    assertThat(warnings("seda:work"))
        .singleElement()
        .asString()
        .contains("baton.topics.a.handler", "waitForTaskToComplete=Always");
  }

  @Test
  void anOpenCircuitFailsAHandlersCallAndNoOtherExchange() {
    assertThat(Stream.generate(() -> call("sound-breaker").getException()).limit(4))
        .map(failure -> Causes.find(failure, CallNotPermittedException.class).isPresent())
        .containsExactly(false, false, true, true);
    assertThat(warnings("direct:sound-breaker")).isEmpty();

    Exchange other = HandlerContext.delivery(camel, new byte[0], Map.of());
    other.removeProperty(Deadline.PROPERTY);
    assertThat(template.send("direct:sound-breaker", other).getException()).isNull();
  }

  private void assertWarned(String route, String cure) throws IOException {
    List<String> warnings = warnings("direct:" + route);
    assertThat(warnings).singleElement().asString().contains("Topic a ", cure);
    Matcher place = PLACE.matcher(warnings.get(0));
    assertThat(place.find()).as(warnings.get(0)).isTrue();
    List<String> lines = Files.readAllLines(Path.of(place.group(1)));
    assertThat(lines.get(Integer.parseInt(place.group(2)) - 1))
        .as(warnings.get(0))
        .contains("# here");
  }

  private Exchange call(String route) {
    return template.send(
        "direct:" + route, HandlerContext.delivery(camel, "text".getBytes(UTF_8), Map.of()));
  }

  private List<String> warnings(String handler) {
    Topic topic = HandlerContext.topic(handler, false);
    return LossSearch.warnings((ModelCamelContext) camel, topic);
  }
}
