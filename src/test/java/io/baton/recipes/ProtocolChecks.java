package io.baton.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.demo.Call;
import io.baton.demo.Loopback;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.jackson.JsonFormat;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** MQTT and AMQP 1.0 with real clients, and CloudEvents over the latter. */
final class ProtocolChecks {
  /** Two tills count their events from 1. The fourth is a resend. */
  private static final List<CloudEvent> SALES =
      List.of(
          sale("/till/a", "1", "7"),
          sale("/till/b", "1", "7"),
          sale("/till/a", "2", "8"),
          sale("/till/a", "1", "7"),
          sale("/till/b", "2", "7"));

  private static final Map<String, List<String>> SALES_HANDLED =
      Map.of(
          "7", List.of("%2Ftill%2Fa/1", "%2Ftill%2Fb/1", "%2Ftill%2Fb/2"),
          "8", List.of("%2Ftill%2Fa/2"));

  private ProtocolChecks() {}

  static void mqtt(Recipe recipe, Optional<Integer> port) throws MqttException {
    assumeTrue(port.isPresent(), "MQTT needs an installed RabbitMQ.");
    String url = "tcp://" + Loopback.HOST + ":" + port.orElseThrow();
    try (MqttClient client = new MqttClient(url, "gateway", new MemoryPersistence())) {
      client.setTimeToWait(60_000);
      client.connect();
      send(client, "meter/17/reading", 1);
      send(client, "meter/18/reading", 1);
      send(client, "meter/17/battery", 9);
      send(client, "meter/17/reading", 2);
      send(client, "meter/17/reading", 2);
      send(client, "meter/17/reading", 3);
      client.disconnect();
    }
    recipe.expect(1, Map.of("17", List.of("17/1", "17/2", "17/3"), "18", List.of("18/1")));
    assertThat(recipe.call("18/1").header("batonRoutingKey")).isEqualTo("meter.18.reading");
  }

  private static void send(MqttClient client, String topic, int number) throws MqttException {
    client.publish(topic, ("{\"seq\":" + number + ",\"kWh\":4.2}").getBytes(UTF_8), 1, false);
  }

  static void amqp10(Recipe recipe) throws ClientException {
    List<Message<?>> messages = new ArrayList<>();
    for (OrderEvent event : OrderEvent.STORY) {
      messages.add(
          Message.create(event.step().getBytes(UTF_8))
              .messageId(event.eventId())
              .groupId(Integer.toString(event.orderNo()))
              .property("carrier", "rail"));
    }
    UUID uuid = UUID.randomUUID();
    messages.add(Message.create("placed").messageId(uuid).groupId("9"));
    sendOverAmqp10(recipe, messages);

    String urn = "urn:uuid:" + uuid;
    recipe.expect(
        1, Map.of("7", List.of("e1", "e3", "e5"), "8", List.of("e2", "e4"), "9", List.of(urn)));
    assertThat(recipe.call("e3").body()).isEqualTo("paid");
    assertThat(recipe.call("e3").header("carrier")).isEqualTo("rail");
    assertThat(recipe.call(urn).header("batonType")).isEqualTo("amqp-1.0");
    assertThat(recipe.call(urn).body()).endsWith("placed").isNotEqualTo("placed");
  }

  static void structuredEvents(Recipe recipe) throws ClientException {
    List<CloudEvent> events = new ArrayList<>(SALES);
    events.set(
        2,
        CloudEventBuilder.from(sale("/till/a", "2", "receipt"))
            .withExtension("partitionkey", "8")
            .build());
    List<Message<?>> messages = new ArrayList<>();
    for (CloudEvent event : events) {
      messages.add(
          Message.create(new JsonFormat().serialize(event)).contentType(JsonFormat.CONTENT_TYPE));
    }
    sendOverAmqp10(recipe, messages);
    recipe.expect(1, SALES_HANDLED);
  }

  static void binaryEvents(Recipe recipe) throws ClientException {
    List<Message<?>> messages = new ArrayList<>();
    for (CloudEvent event : SALES) {
      String prefix = event.getSource().getPath().endsWith("a") ? "cloudEvents:" : "cloudEvents_";
      Message<byte[]> message =
          Message.create(event.getData().toBytes()).contentType(event.getDataContentType());
      for (String name : event.getAttributeNames()) {
        if (!name.equals("datacontenttype")) {
          message.property(prefix + name, event.getAttribute(name).toString());
        }
      }
      messages.add(message);
    }
    sendOverAmqp10(recipe, messages);

    recipe.expect(1, SALES_HANDLED);
    for (String till : List.of("a", "b")) {
      Call call = recipe.call("%2Ftill%2F" + till + "/2");
      assertThat(call.header("ce-id")).isEqualTo("2");
      assertThat(call.header("ce-source")).isEqualTo("/till/" + till);
      assertThat(call.header("ce-specversion")).isEqualTo("1.0");
      assertThat(call.body()).isEqualTo("{\"cents\":250}");
    }
  }

  private static CloudEvent sale(String source, String id, String subject) {
    return CloudEventBuilder.v1()
        .withSource(URI.create(source))
        .withId(id)
        .withType("shop.sale")
        .withSubject(subject)
        .withData("application/json", "{\"cents\":250}".getBytes(UTF_8))
        .build();
  }

  private static void sendOverAmqp10(Recipe recipe, List<Message<?>> messages)
      throws ClientException {
    assumeFalse(recipe.broker().version().startsWith("3."), "This recipe is for RabbitMQ 4.");
    Map<String, String> broker = recipe.broker().settings();
    ConnectionOptions login =
        new ConnectionOptions()
            .user(broker.get("spring.rabbitmq.username"))
            .password(broker.get("spring.rabbitmq.password"));
    int port = Integer.parseInt(broker.get("spring.rabbitmq.port"));
    try (Client client = Client.create()) {
      Sender sender =
          client
              .connect(broker.get("spring.rabbitmq.host"), port, login)
              .openSender("/exchanges/" + recipe.exchange() + "/eu");
      for (Message<?> message : messages) {
        sender.send(message.durable(true)).awaitAccepted(1, TimeUnit.MINUTES);
      }
    }
  }
}
