package io.baton.promise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One node with the example's ingress template, and an intake template with a delay in it. */
@Tag("all")
class ReplacedTemplateIT {
  /** Camel delays on another thread by default, so the steps end after the consumer's call. */
  private static final String DELAY =
      """
      - delay:
          constant: 5
      """;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void usersStepsDropChangeAndDelayMessages() throws IOException {
    Path routes = Files.createDirectories(rig.folder("solo").resolve("routes"));
    Files.copy(Path.of("routes/examples/ingress.yaml"), routes.resolve("ingress.yaml"));
    String intake = Files.readString(Path.of("routes/intake.yaml"));
    String delayed = intake.replace("steps:\n", "steps:\n" + DELAY.indent(10));
    assertThat(delayed).isNotEqualTo(intake);
    Files.writeString(routes.resolve("intake.yaml"), delayed);
    NodePlan plan = rig.nodes();
    TestTopic filtered = TestTopic.add(rig, plan);
    TestTopic slow = TestTopic.add(rig, plan);
    Node node = plan.start("solo");

    assertThat(node.log())
        .contains("built-in template baton-ingress", "built-in template baton-intake");
    try (Jmx jmx = node.jmx()) {
      assertAll(
          () -> exampleDropsProbesAndRedacts(filtered, jmx),
          () -> delayLosesNothing(slow),
          () -> restartedIntakeKeepsOrder(slow, jmx));
    }
  }

  private void exampleDropsProbesAndRedacts(TestTopic topic, Jmx jmx) {
    publish(topic, "probe", Map.of("msgID", "a", "batchNo", "b", "kind", "probe"));
    publish(
        topic, "sale", Map.of("msgID", "a", "batchNo", "b", "kind", "sale", "cardNumber", "1234"));
    publish(topic, "sale", Map.of("msgID", "a", "batchNo", "b", "kind", "sale"));
    publish(topic, "last", Map.of("msgID", "z", "batchNo", "b"));

    Rig.await("two messages handled").until(() -> topic.recorder().handledIds() == 2);
    assertThat(topic.recorder().calls())
        .extracting(call -> call.position() + " " + call.body())
        .as("the probe took neither a position nor the id")
        .containsExactly("1 sale", "2 last");
    assertThat(topic.recorder().calls().get(0).header("kind")).isEqualTo("sale");
    assertThat(topic.recorder().calls().get(0).header("cardNumber")).isNull();
    assertThat(jmx.processor(topic.id("no-probes"), "FilteredCount")).isEqualTo(3);
    assertThat(jmx.processor(topic.id("deduplicate"), "DuplicateMessageCount")).isOne();
    assertThat(rig.broker().readyMessages(topic.id("dead"))).isZero();
  }

  private static void delayLosesNothing(TestTopic topic) {
    topic.producer().publish(Sent.withDuplicates(Sent.orders(5, 1, 20), 10));

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
  }

  /** The delay keeps the prefetched messages unacknowledged for seconds. */
  private void restartedIntakeKeepsOrder(TestTopic topic, Jmx jmx) {
    String route = topic.id("intake");
    jmx.operateRoute(route, "stop");
    topic.producer().publish(Sent.orders(5, 21, 320));
    int before = topic.recorder().handledIds();
    jmx.operateRoute(route, "start");
    Rig.await("the backlog prefetched, and its start handled")
        .until(
            () ->
                topic.recorder().handledIds() > before
                    && rig.broker().readyMessages(topic.id("in")) == 0);

    jmx.operateRoute(route, "stop");
    Rig.await("unacknowledged messages back in the queue")
        .until(() -> rig.broker().readyMessages(topic.id("in")) > 0);
    topic.producer().publish(Sent.orders(5, 321, 330));
    jmx.operateRoute(route, "start");

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(rig.broker().readyMessages(topic.id("dead"))).isZero();
  }

  private static void publish(TestTopic topic, String body, Map<String, Object> headers) {
    topic
        .producer()
        .publishRaw(new BasicProperties.Builder().headers(headers).build(), body.getBytes(UTF_8));
  }
}
