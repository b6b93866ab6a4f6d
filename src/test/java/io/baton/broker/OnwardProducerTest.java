package io.baton.broker;

import static io.baton.broker.OnwardContext.CONFIRMED;
import static io.baton.broker.OnwardContext.UNCONFIRMED;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.route.CallScope;
import io.baton.support.Deadline;
import java.time.Duration;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.test.annotation.DirtiesContext;

/** Which publishes wait for a confirm, until when, and on whose connection. */
@CamelSpringBootTest
@DirtiesContext
@SpringBootTest(
    classes = OnwardContext.class,
    webEnvironment = WebEnvironment.NONE,
    properties = {
      "baton.routes=src/test/resources/onward-ways",
      "logging.level.org.apache.camel=off"
    })
class OnwardProducerTest {
  private static final String TOO_LATE = "had passed before the publish could begin";

  @Autowired private ProducerTemplate template;
  private Exchange exchange;
  private CallScope call;

  @BeforeEach
  void beginACallWhoseTimeIsUp() {
    exchange = new DefaultExchange(template.getCamelContext());
    exchange.getMessage().setBody("text");
    exchange.setProperty(Deadline.PROPERTY, Deadline.now().nanoTime());
    call = CallScope.open(exchange, OnwardContext.topic("direct:a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"redelivered", "caught", "continued"})
  void aPublishAfterAFailureInTheDeliveryRouteIsStillConfirmed(String route) {
    exchange.setProperty(Deadline.PROPERTY, Deadline.in(Duration.ofSeconds(30)).nanoTime());
    assertThat(failureOf("direct:" + route)).hasMessageContaining(CONFIRMED);
  }

  @Test
  void anAlertInARouteThatTheRetryRouteCallsIsLeftToCamel() {
    assertThat(failureOf("direct:failing")).hasStackTraceContaining(UNCONFIRMED);
    assertThat(RetryMark.isOn(exchange)).isFalse();
  }

  @Test
  void aCopyThatOutlivesItsCallHasANewTimeoutOnTheTopicsConnection() {
    call.end(true);
    assertThat(failureOf("seda:later?waitForTaskToComplete=Always"))
        .hasMessageContaining(CONFIRMED);
  }

  @Test
  void aCallThatRunsOrWasCutShortKeepsItsDeadline() {
    assertThat(failureOf("direct:publish")).hasMessageContaining(TOO_LATE);

    beginACallWhoseTimeIsUp();
    call.end(false);
    assertThat(failureOf("direct:publish")).hasMessageContaining(TOO_LATE);
  }

  private Throwable failureOf(String uri) {
    return template.send(uri, exchange).getException();
  }
}
