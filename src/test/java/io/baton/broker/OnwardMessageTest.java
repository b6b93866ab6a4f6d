package io.baton.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import java.time.DayOfWeek;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.component.springrabbit.SpringRabbitMQConstants;
import org.apache.camel.component.springrabbit.SpringRabbitMQEndpoint;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.DefaultExchange;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.support.converter.Jackson2JsonMessageConverter;

class OnwardMessageTest {
  private static final CamelContext CAMEL = new DefaultCamelContext();
  private static final byte[] GZIP = {0x1F, (byte) 0x8B, 8, 0};
  private static final BasicProperties PUBLISHED =
      new BasicProperties.Builder()
          .contentType("application/json")
          .contentEncoding("gzip")
          .deliveryMode(1)
          .priority(3)
          .correlationId("c")
          .replyTo("r")
          .expiration("60000")
          .messageId("m")
          .timestamp(new Date(1000))
          .type("t")
          .userId("shop")
          .appId("a")
          .headers(Map.of("count", 7L))
          .build();

  @BeforeAll
  static void start() {
    CAMEL.getRegistry().bind("json", new Jackson2JsonMessageConverter());
    CAMEL.start();
  }

  @AfterAll
  static void stop() {
    CAMEL.stop();
  }

  @Test
  void keepsAllButTheUserAndIsPersistent() {
    Envelope onward = onward("", PUBLISHED, route -> {});
    assertThat(onward.body()).isEqualTo(GZIP);
    assertThat(onward.properties())
        .isEqualTo(PUBLISHED.builder().deliveryMode(2).userId(null).build());
  }

  @Test
  void takesTheRoutesChanges() {
    Envelope onward =
        onward(
            "",
            PUBLISHED,
            route -> {
              route.removeHeader("count");
              route.setHeader("days", List.of(DayOfWeek.MONDAY));
              route.setHeader("batonType", "shipped");
              route.setHeader(SpringRabbitMQConstants.PRIORITY, "5");
            });
    assertThat(onward.headers()).isEqualTo(Map.of("days", List.of("MONDAY")));
    assertThat(onward.properties().getType()).isEqualTo("shipped");
    assertThat(onward.properties().getPriority()).isEqualTo(5);
  }

  @Test
  void aNewBodyLosesTheOldOnesCompression() {
    Envelope onward = onward("", PUBLISHED, route -> route.setBody("{}"));
    assertThat(onward.body()).asString(UTF_8).isEqualTo("{}");
    assertThat(onward.properties().getContentEncoding()).isNull();
    assertThat(onward.properties().getContentType()).isEqualTo("application/json");
  }

  @Test
  void onlyTheRouteCanAddRoutingKeys() {
    BasicProperties copied = PUBLISHED.builder().headers(Map.of("CC", List.of("audit"))).build();
    assertThat(onward("", copied, route -> {}).headers()).isEmpty();
    assertThat(onward("", copied, route -> route.setHeader("CC", List.of("mine"))).headers())
        .containsEntry("CC", List.of("mine"));
  }

  @Test
  void aConverterOfTheUsersMakesTheMessage() {
    Envelope onward =
        onward("?messageConverter=#json", PUBLISHED, route -> route.setBody(Map.of("a", 1)));
    assertThat(onward.body()).asString(UTF_8).isEqualTo("{\"a\":1}");
    assertThat(onward.properties().getDeliveryMode()).isEqualTo(2);
  }

  @Test
  void noBodyFailsUnlessItIsAllowed() {
    assertThatThrownBy(() -> onward("", PUBLISHED, route -> route.setBody(null)))
        .hasMessageContaining("allowNullBody");
    Envelope empty = onward("?allowNullBody=true", PUBLISHED, route -> route.setBody(null));
    assertThat(empty.body()).isEmpty();
    assertThat(empty.properties().getMessageId()).isEqualTo("m");
  }

  private static Envelope onward(String options, BasicProperties given, Consumer<Message> route) {
    Exchange exchange = new DefaultExchange(CAMEL);
    new Headers(new Envelope(given, GZIP)).showOn(exchange);
    route.accept(exchange.getMessage());
    return OnwardMessage.of(
        exchange, CAMEL.getEndpoint("spring-rabbitmq:out" + options, SpringRabbitMQEndpoint.class));
  }
}
