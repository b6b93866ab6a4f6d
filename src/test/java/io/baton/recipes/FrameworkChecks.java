package io.baton.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The frameworks of .NET and Python, with messages built in their shapes. */
final class FrameworkChecks {
  private static final Map<String, List<String>> GUIDS =
      Map.of(
          "7", List.of(guid("e1"), guid("e3"), guid("e5")),
          "8", List.of(guid("e2"), guid("e4")));

  private FrameworkChecks() {}

  static void massTransit(Recipe recipe) throws Exception {
    for (OrderEvent event : OrderEvent.STORY) {
      String type = "Shop.Contracts:" + typeOf(event);
      String id = guid(event.eventId());
      String envelope =
          """
          {"messageId":"%s","requestId":null,"correlationId":null,"conversationId":"%s",
           "messageType":["urn:message:%s","urn:message:Shop.Contracts:IOrderEvent"],
           "message":{"orderNo":%d},"sentTime":"2026-01-01T00:00:00Z","headers":{}}"""
              .formatted(id, guid("conversation"), type, event.orderNo());
      var properties =
          new BasicProperties.Builder()
              .contentType("application/vnd.masstransit+json")
              .deliveryMode(2)
              .messageId(id);
      publishAs(type, recipe, properties, envelope);
    }
    recipe.expect(1, GUIDS);
  }

  static void nServiceBus(Recipe recipe) throws Exception {
    for (OrderEvent event : OrderEvent.STORY) {
      String type = "Shop.Events." + typeOf(event);
      String id = guid(event.eventId());
      var properties =
          new BasicProperties.Builder()
              .contentType("application/json")
              .deliveryMode(2)
              .messageId(id)
              .correlationId(guid("conversation"))
              .type(type)
              .replyTo("Shop.Sales")
              .headers(
                  Map.of(
                      "NServiceBus.MessageId",
                      id,
                      "NServiceBus.EnclosedMessageTypes",
                      type + ", Shop.Events"));
      // A serializer may begin with a byte order mark.
      String body =
          (event.orderNo() == 8 ? "\uFEFF" : "") + "{\"OrderNo\":" + event.orderNo() + "}";
      publishAs("Shop.Events:" + typeOf(event), recipe, properties, body);
    }
    recipe.expect(1, GUIDS);
    assertThat(recipe.call(guid("e3")).header("batonType")).isEqualTo("Shop.Events.OrderPaid");
  }

  /** Both frameworks bind a type's exchange to that of its interface before they publish. */
  private static void publishAs(
      String type, Recipe recipe, BasicProperties.Builder properties, String body)
      throws Exception {
    recipe.declareExchange("fanout");
    recipe
        .broker()
        .withChannel(
            channel -> {
              channel.exchangeDeclare(type, "fanout", true);
              return channel.exchangeBind(recipe.exchange(), type, "");
            });
    recipe.publish(type, "", properties, body);
  }

  private static String typeOf(OrderEvent event) {
    return "Order" + Character.toUpperCase(event.step().charAt(0)) + event.step().substring(1);
  }

  private static String guid(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  static void celery(Recipe recipe) throws Exception {
    Duration countdown = Duration.ofMillis(700);
    long sent = System.nanoTime();
    String eta =
        OffsetDateTime.now(ZoneOffset.UTC)
            .plus(countdown)
            .format(DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSxxx"));
    task(recipe, "t1", 0, eta, "[], {\"order_no\": 7}");
    task(recipe, "t2", 0, null, "[8], {}");
    task(recipe, "t3", 0, null, "[7, \"express\"], {}");
    task(recipe, "t2", 0, null, "[8], {}");
    task(recipe, "t2", 1, null, "[8], {}");
    task(recipe, "t4", 0, null, "[\"express\"], {\"order_no\": 8}");

    recipe.expect(1, Map.of("7", List.of("t1/0", "t3/0"), "8", List.of("t2/0", "t2/1", "t4/0")));
    assertThat(Duration.ofNanos(recipe.call("t1/0").arrivedNanos() - sent))
        .isGreaterThan(countdown.minusMillis(50));
    assertThat(recipe.call("t1/0").header("task")).isEqualTo("shop.ship");
  }

  private static void task(Recipe recipe, String id, int retries, String eta, String arguments)
      throws Exception {
    Map<String, Object> headers =
        new HashMap<>(Map.of("lang", "py", "task", "shop.ship", "id", id, "retries", retries));
    headers.put("eta", eta);
    headers.put("root_id", id);
    headers.put("parent_id", null);
    var properties =
        new BasicProperties.Builder()
            .contentType("application/json")
            .contentEncoding("utf-8")
            .deliveryMode(2)
            .priority(0)
            .correlationId(id)
            .headers(headers);
    String next = "{\"callbacks\": null, \"errbacks\": null, \"chain\": null, \"chord\": null}";
    recipe.publish("", "celery", properties, "[" + arguments + ", " + next + "]");
  }
}
