package io.baton.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.route.LossSearch;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.springrabbit.SpringRabbitMQComponent;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.test.spring.junit5.CamelSpringBootTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.test.annotation.DirtiesContext;

/** A route file's beans that are named like Baton's components. */
@CamelSpringBootTest
@DirtiesContext
@SpringBootTest(
    classes = OnwardContext.class,
    webEnvironment = WebEnvironment.NONE,
    properties = {
      "baton.routes=src/test/resources/own-components",
      "logging.level.org.apache.camel=off"
    })
class OwnComponentsTest {
  @Autowired private CamelContext camel;

  @Test
  void sqlGoesToTheBeansDatabase(@Autowired ProducerTemplate template) {
    assertThat(template.requestBody("direct:database", "", String.class)).isEqualTo("OWN");
  }

  @Test
  void springRabbitmqIsTheBeanWithAWarning() {
    assertThat(camel.getComponent("spring-rabbitmq"))
        .isExactlyInstanceOf(SpringRabbitMQComponent.class);
    assertThat(
            LossSearch.warnings((ModelCamelContext) camel, OnwardContext.topic("direct:publish")))
        .singleElement()
        .asString()
        .contains("routes.yaml, line ", "Remove that bean");
  }
}
