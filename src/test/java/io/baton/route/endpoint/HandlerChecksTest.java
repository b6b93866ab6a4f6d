package io.baton.route.endpoint;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.support.Refusal;
import java.util.Map;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;

@CamelSpringBootTest
@SpringBootTest(
    classes = HandlerContext.class,
    webEnvironment = WebEnvironment.NONE,
    properties = "baton.routes=src/test/resources/handler-checks")
class HandlerChecksTest {
  @Autowired private HandlerChecks checks;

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

  private static Topic topic(String handler, boolean transactional) {
    var settings = Map.of("a.handler", handler, "a.transactional", transactional);
    Binder binder = new Binder(new MapConfigurationPropertySource(settings));
    return new Topic("a", binder.bindOrCreate("a", TopicSettings.class));
  }
}
