package io.baton.producers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import io.baton.demo.Broker;
import io.baton.demo.Sent;
import io.baton.rig.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Handlers that publish with {@code spring-rabbitmq:}. The healthy and the failing share a node.
 */
final class OnwardChecks {
  private static final List<Sent> FIVE = Sent.orders(1, 1, 5);

  private OnwardChecks() {}

  /** An exchange and a queue of one name, which end with the test. */
  private record Target(Broker broker, String name) {
    static Target of(Stage stage) {
      Target target = new Target(stage.rig().broker(), stage.rig().newTopic());
      stage.rig().scope().onClose(() -> target.broker.withChannel(c -> c.queueDelete(target.name)));
      return target;
    }

    String uri() {
      return "spring-rabbitmq:" + name + "?routingKey=out";
    }

    Target declare(Map<String, Object> queueArguments) {
      broker.withChannel(
          channel -> {
            channel.exchangeDeclare(name, "direct", true);
            return channel.queueDeclare(name, true, false, false, queueArguments);
          });
      return this;
    }

    Target bind(String key) {
      broker.withChannel(channel -> channel.queueBind(name, name, key));
      return this;
    }

    List<GetResponse> take() {
      return broker.takeAll(name);
    }

    List<String> takeIds() {
      return take().stream().map(message -> header(message, "msgID")).toList();
    }
  }

  static void addTo(Stage stage, Path routes) throws IOException {
    example(stage, routes);
    refusals(stage);
    otherBroker(stage);
    alert(stage, routes);
    lateCopy(stage, routes);
  }

  private static void example(Stage stage, Path routes) throws IOException {
    Target warehouse = Target.of(stage).declare(Map.of()).bind("parcel");
    Files.writeString(
        routes.resolve("onward.yaml"),
        Files.readString(Path.of("routes/examples/onward.yaml"))
            .replace("warehouse", warehouse.name()));
    Flow shipments = stage.topic().set("handler", "direct:shipments");
    warehouse.bind(shipments.name());
    shipments.check(
        "the example keeps the key, the bytes and the properties, and is persistent",
        topic -> {
          BasicProperties.Builder sent =
              Flow.id("s-1")
                  .contentType("text/csv")
                  .contentEncoding("ISO-8859-1")
                  .correlationId("c-1")
                  .messageId("m-1")
                  .timestamp(new Date(1000))
                  .deliveryMode(1);
          topic.publishWithKey("parcel", sent, "é");
          topic.awaitState("s-1", "handled");

          GetResponse onward = warehouse.take().get(0);
          assertThat(onward.getEnvelope().getRoutingKey()).isEqualTo("parcel");
          assertThat(onward.getBody()).isEqualTo("é".getBytes(UTF_8));
          assertThat(header(onward, "msgID")).isEqualTo("s-1");
          assertThat(onward.getProps().builder().headers(null).build())
              .isEqualTo(sent.headers(null).deliveryMode(2).build());
        });

    Target healthy = Target.of(stage).declare(Map.of()).bind("out");
    Flow broken = retrying(stage, Target.of(stage).uri());
    stage
        .topic()
        .set("handler", healthy.uri())
        .check(
            "each batch arrives once and in order, while another topic's exchange is missing",
            topic -> {
              List<Sent> orders = Sent.orders(20, 1, 25);
              broken.subject().producer().publish(Sent.orders(5, 1, 1));
              topic.subject().producer().publish(orders);
              orders.subList(480, 500).forEach(last -> topic.awaitState(last.msgId(), "handled"));

              List<GetResponse> arrived = healthy.take();
              assertThat(arrived).map(message -> header(message, "batonAttempt")).containsOnly("1");
              assertThat(byBatch(arrived.stream().map(one -> header(one, "msgID")).toList()))
                  .isEqualTo(byBatch(orders.stream().map(Sent::msgId).toList()));
            });
  }

  private static void refusals(Stage stage) {
    Target missing = Target.of(stage);
    retrying(stage, missing.uri())
        .check(
            "a missing exchange fails the call until it is there",
            topic -> {
              topic.subject().producer().publish(FIVE);
              awaitError(topic, 0, "no exchange '" + missing.name());
              missing.declare(Map.of()).bind("out");
              awaitAll(topic, missing);
            });

    Target unbound = Target.of(stage).declare(Map.of()).bind("other");
    retrying(stage, unbound.uri())
        .check(
            "an unroutable key fails the call until a queue is bound",
            topic -> {
              topic.subject().producer().publish(FIVE);
              awaitError(topic, 0, "No queue is bound");
              unbound.bind("out");
              awaitAll(topic, unbound);
            });

    Target small =
        Target.of(stage)
            .declare(Map.of("x-max-length", 3, "x-overflow", "reject-publish"))
            .bind("out");
    retrying(stage, small.uri())
        .check(
            "a full queue fails the call until it has room",
            topic -> {
              topic.subject().producer().publish(FIVE);
              awaitError(topic, 3, "is full");
              List<String> arrived = new ArrayList<>(small.takeIds());
              topic.awaitState(FIVE.get(4).msgId(), "handled");
              arrived.addAll(small.takeIds());
              assertThat(arrived).isEqualTo(FIVE.stream().map(Sent::msgId).toList());
            });
  }

  private static void otherBroker(Stage stage) {
    TcpProxy link = stage.plan().copy().proxyBroker();
    link.cut();
    stage.plan().set("other.port", link.port());
    Target far = Target.of(stage).declare(Map.of()).bind("out");
    retrying(stage, far.uri() + "&connectionFactory=#otherBroker")
        .check(
            "another broker that is away is an outage, which ends when it is back",
            topic -> {
              List<Sent> orders = Sent.orders(12, 1, 2);
              topic.subject().producer().publish(orders);
              topic
                  .soon("an outage")
                  .until(() -> topic.read("").path("handler").asText().equals("down"));
              link.heal();
              orders.forEach(sent -> topic.awaitState(sent.msgId(), "handled"));
              assertThat(byBatch(far.takeIds()))
                  .isEqualTo(byBatch(orders.stream().map(Sent::msgId).toList()));
            });
  }

  private static void alert(Stage stage, Path routes) throws IOException {
    Flow slow = stage.topic().set("timeout", "200ms").givingUpAtOnce();
    Target alerts = Target.of(stage).declare(Map.of()).bind(slow.name());
    String step = "          - to: spring-rabbitmq:" + alerts.name() + "?routingKey={{topic}}\n";
    Files.writeString(
        routes.resolve("retry.yaml"),
        Files.readString(Path.of("routes/retry.yaml"))
            .replace("          - choice:\n", step + "          - choice:\n"));
    slow.recorder()
        .behave(
            call -> {
              Thread.currentThread().join();
              return 200;
            });
    slow.check(
        "the retry route can still publish an alert when the call's time is up",
        topic -> {
          topic.subject().producer().publish(FIVE.get(0));
          topic.awaitDead(1);
          topic.soon("the alert").until(() -> topic.broker().readyMessages(alerts.name()) > 0);
        });
  }

  private static void lateCopy(Stage stage, Path routes) throws IOException {
    Target audit = Target.of(stage).declare(Map.of()).bind("out");
    Files.writeString(
        routes.resolve("late.xml"),
        """
        <routes>
          <route>
            <from uri="direct:tapped"/>
            <wireTap uri="direct:late" description="on purpose"/>
          </route>
          <route>
            <from uri="direct:late"/>
            <delay><constant>2000</constant></delay>
            <to uri="%s"/>
          </route>
        </routes>
        """
            .formatted(audit.uri()));
    retrying(stage, "direct:tapped")
        .set("timeout", "2s")
        .check(
            "a copy is still published when the timeout of its handled call has passed",
            topic -> {
              topic.subject().producer().publish(FIVE.get(0));
              topic.soon("the copy").until(() -> topic.broker().readyMessages(audit.name()) > 0);
            });
  }

  /** A topic that tries again soon and without end. */
  static Flow retrying(Stage stage, String handler) {
    return stage
        .topic()
        .set("handler", handler)
        .set("retry.attempts", 10_000)
        .set("retry.delay", "50ms")
        .set("retry.max-delay", "250ms");
  }

  /** Waits until the message has failed so. A message that is handled instead ends the wait. */
  static void awaitError(Flow topic, String msgId, String error) {
    String message =
        topic
            .soon(msgId + " failed with " + error)
            .until(
                () -> topic.get("/message?msgID=%s", msgId).body(),
                answer -> answer.contains(error) || answer.contains("\"handled\""));
    assertThat(message).contains(error).doesNotContain("\"handled\"");
  }

  private static void awaitError(Flow topic, int index, String error) {
    awaitError(topic, FIVE.get(index).msgId(), error);
  }

  private static void awaitAll(Flow topic, Target target) {
    topic.awaitState(FIVE.get(4).msgId(), "handled");
    assertThat(target.takeIds()).isEqualTo(FIVE.stream().map(Sent::msgId).toList());
  }

  private static Map<String, List<String>> byBatch(List<String> msgIds) {
    return msgIds.stream().collect(Collectors.groupingBy(id -> id.replaceFirst("-\\d+$", "")));
  }

  private static String header(GetResponse message, String name) {
    return String.valueOf(message.getProps().getHeaders().get(name));
  }
}
