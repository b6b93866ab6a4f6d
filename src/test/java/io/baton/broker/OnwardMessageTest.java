package io.baton.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.LongStringHelper;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import java.nio.charset.Charset;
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
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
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

  @ParameterizedTest
  @ValueSource(strings = {"", "?messageConverter=#json"})
  void onlyTheRouteCanAddRoutingKeys(String options) {
    Object keys = List.of(LongStringHelper.asLongString("audit"));
    BasicProperties copied = PUBLISHED.builder().headers(Map.of("CC", keys, "BCC", keys)).build();
    assertThat(onward(options, copied, route -> {}).headers()).doesNotContainKeys("CC", "BCC");
    assertThat(onward(options, copied, route -> route.setHeader("CC", List.of("mine"))).headers())
        .containsEntry("CC", List.of("mine"));
  }

  /** The type and the encoding of the producer, of the route, and of what is published. */
  @ParameterizedTest
  @CsvSource({
    "é, text/xml,,                , latin1,          text/xml, latin1,  latin1",
    "é, a/b;charset=latin1,,      a/json,,           a/json,,           UTF-8",
    "é, a/b;charset=latin1,,      ,,                 a/b;charset=latin1,, latin1",
    "é, a/b;charset=UTF-8,,       , latin1,          a/b, latin1,       latin1",
    "é, a/b, latin1,              a/b;charset=UTF-8,, a/b;charset=UTF-8,, UTF-8",
    "€, a/b;charset=latin1,,      ,,                 a/b, UTF-8,        UTF-8"
  })
  void textIsInTheCharsetThatItsLabelsName(ArgumentsAccessor row) {
    String text = row.getString(0);
    BasicProperties given =
        PUBLISHED.builder().contentType(row.getString(1)).contentEncoding(row.getString(2)).build();
    Envelope onward =
        onward(
            "",
            given,
            route -> {
              route.setBody(text);
              setIfGiven(route, Exchange.CONTENT_TYPE, row.getString(3));
              setIfGiven(route, SpringRabbitMQConstants.CONTENT_ENCODING, row.getString(4));
            });
    assertThat(onward.properties().getContentType()).isEqualTo(row.getString(5));
    assertThat(onward.properties().getContentEncoding()).isEqualTo(row.getString(6));
    assertThat(onward.body()).isEqualTo(text.getBytes(Charset.forName(row.getString(7))));
  }

  private static void setIfGiven(Message message, String header, @Nullable String value) {
    if (value != null) {
      message.setHeader(header, value);
    }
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
