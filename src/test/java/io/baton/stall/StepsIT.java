package io.baton.stall;

import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.demo.NodeProcess;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A user's step that misbehaves on one message costs that message at most. */
@Tag("all")
class StepsIT {
  private static final String BATCH = "order-1";

  @RegisterExtension final Rig rig = new Rig();

  private final Map<String, TestTopic> topics = new HashMap<>();
  private Node node;

  @TestFactory
  Stream<DynamicTest> oneMessageStopsNoTopic() throws IOException {
    List<String> hangs = List.of("ingress:hang", "ingress:deaf", "intake:hang", "intake:deaf");
    List<String> interrupts = List.of("ingress:interrupt", "intake:interrupt");
    NodePlan plan = planWithTrouble();
    Stream.of(
            hangs,
            interrupts,
            List.of("stored:fail", "handler:reject", "intake:overflow", "ingress:overflow"))
        .flatMap(List::stream)
        .forEach(trouble -> topics.put(trouble, TestTopic.add(rig, plan)));
    hangs.forEach(hang -> plan.set(topics.get(hang).setting("timeout"), "5s"));
    TestTopic rejecting = topics.get("handler:reject");
    plan.set(rejecting.setting("handler"), "bean:handlerTrouble?scope=Singleton")
        .set(rejecting.setting("retry.attempts"), 3)
        .set(rejecting.setting("retry.delay"), "100ms");
    node = plan.start("solo");

    Cases cases = new Cases();
    for (String hang : hangs) {
      cases.add(
          hang + " is dead after the timeout", () -> assertThat(dies(hang)).contains("timeout"));
    }
    for (String interrupt : interrupts) {
      cases.add(interrupt + " harms nothing", () -> harmless(interrupt));
    }
    cases.add(
        "a failure after batonStore leaves it dead and not stored", () -> dies("stored:fail"));
    cases.add("a handler's rejection uses attempts and parks", () -> rejected(rejecting));
    cases.add("a stack overflow in the intake is dead", () -> dies("intake:overflow"));
    // This one would take the other cases with it if it ended the node.
    cases.addLast("a stack overflow in the ingress is dead", () -> dies("ingress:overflow"));
    return cases.tests();
  }

  private NodePlan planWithTrouble() throws IOException {
    Path classes = rig.scope().folder("classes");
    Path file = classes.resolve(Trouble.class.getName().replace('.', '/') + ".class");
    Files.createDirectories(file.getParent());
    try (InputStream in = Trouble.class.getResourceAsStream("Trouble.class")) {
      Files.copy(in, file);
    }
    Path routes = rig.scope().folder("routes");
    StringBuilder beans = new StringBuilder("- beans:\n");
    for (String place : List.of("intake", "ingress", "stored", "handler")) {
      beans.append(
          "    - {name: %sTrouble, type: %s, properties: {place: %s}}\n"
              .formatted(place, Trouble.class.getName(), place));
    }
    Files.writeString(routes.resolve("beans.yaml"), beans);
    Templates.addAfter(routes, "intake", "batonIdentify", "- process: {ref: intakeTrouble}");
    Templates.addFirst(routes, "ingress", "- process: {ref: ingressTrouble}");
    Templates.addAfter(routes, "ingress", "batonStore", "- process: {ref: storedTrouble}");
    NodePlan plan =
        rig.nodes()
            .ledger(rig.postgres())
            .set("baton.routes", routes)
            .asShipped()
            .jvmOption("-Dloader.path=" + classes);
    NodeProcess.QUICK_START.forEach(plan::jvmOption);
    return plan;
  }

  /** Checks that this message alone is dead and that the topic goes on. Returns the reason. */
  private String dies(String trouble) {
    TestTopic topic = publishAround(trouble);
    Api api = new Api(node, topic.name());
    soon(node, "the message was dead")
        .until(() -> rig.broker().readyMessages(topic.id("dead")) > 0);
    topic.producer().publish(Sent.orders(1, 7, 9));

    assertThat(awaitHandled(node, topic, Sent.orders(1, 1, 9))).matches(Verdict::isClean);
    JsonNode found = api.read("/message?msgID=" + trouble);
    assertThat(found.path("state").asText()).isEqualTo("dead");
    assertThat(found.path("position").isNull()).as("it has had no place in the ledger").isTrue();
    JsonNode dead = api.read("/dead").path("items");
    assertThat(dead.findValuesAsText("msgID")).containsExactly(trouble);
    return dead.path(0).path("reason").asText();
  }

  private void harmless(String trouble) {
    TestTopic topic = publishAround(trouble);
    awaitHandled(node, topic);
    topic.producer().publish(Sent.orders(1, 7, 9));

    assertThat(awaitHandled(node, topic)).matches(Verdict::isClean);
    assertThat(rig.broker().readyMessages(topic.id("dead"))).isZero();
  }

  private void rejected(TestTopic topic) {
    Api api = new Api(node, topic.name());
    publishAround("handler:reject");

    soon(node, "the batch was parked").until(() -> api.count("parked") == 1);
    JsonNode message = api.read("/message?msgID=handler:reject");
    assertThat(message.path("attempts").asInt()).isGreaterThanOrEqualTo(3);
    assertThat(message.path("lastError").asText()).contains("RejectedExecutionException");
  }

  /** Publishes the troublesome message in the middle of a batch. */
  private TestTopic publishAround(String trouble) {
    TestTopic topic = topics.get(trouble);
    List<Sent> messages = new ArrayList<>(Sent.orders(1, 1, 6));
    messages.add(3, new Sent(trouble, BATCH, "{}"));
    topic.producer().publish(messages);
    return topic;
  }
}
