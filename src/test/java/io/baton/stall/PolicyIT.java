package io.baton.stall;

import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.GetResponse;
import io.baton.demo.Producer;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.ManagementApi;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker's policies cost no dead message, and those that weaken a promise draw a warning. */
@Tag("all")
class PolicyIT {
  /** Well over what a delivery limit of 2 allows. */
  private static final int VISITS = 6;

  private static final Sent FOREIGN = Sent.step("foreign", 1);

  @RegisterExtension final Rig rig = new Rig();

  private NodePlan plan;
  private Node node;

  @TestFactory
  Stream<DynamicTest> policiesLoseNothing() throws IOException, InterruptedException {
    ManagementApi management = new ManagementApi(rig);
    plan =
        rig.nodes()
            .ledger(rig.postgres())
            .set("baton.node.ip", "10.0.0.1")
            .set("baton.management-url", rig.broker().managementUrl().orElseThrow());
    TestTopic looked = givingUp();
    TestTopic redriven = givingUp();
    TestTopic pinned = givingUp();
    plan.set(pinned.setting("strategy"), "pinned").set(pinned.setting("pinned-ip"), "10.0.0.1");
    for (TestTopic topic : List.of(looked, redriven, pinned)) {
      management.setPolicy(topic.id(""), "delivery-limit", 2);
    }
    TestTopic bounded = givingUp();
    management.setPolicy(bounded.id("dead"), "max-length", 5);
    node = plan.start("solo");

    Cases cases = new Cases();
    cases.add("looking under a delivery limit deletes nothing", () -> look(looked));
    cases.add("looking under a delivery limit deletes nothing under pinned", () -> look(pinned));
    cases.add(
        "redriving some under a delivery limit keeps the rest", () -> redriveOthers(redriven));
    cases.add("a dead queue with a max-length loses nothing", () -> overflow(bounded));
    cases.add("a delivery limit draws a warning", () -> warning(looked, bounded));
    return cases.tests();
  }

  /** A topic whose messages are dead after one call, until its handler is mended. */
  private TestTopic givingUp() {
    TestTopic topic = TestTopic.add(rig, plan);
    plan.set(topic.setting("retry.attempts"), 1).set(topic.setting("on-exhausted"), "dead-letter");
    topic.recorder().behave(call -> 500);
    return topic;
  }

  private void look(TestTopic topic) {
    topic.producer().publish(Sent.step("order-1", 1));
    Queues.publishWithoutId(topic);
    putForeign(topic);
    awaitInDeadQueue(topic, 3);

    for (int visit = 1; visit <= VISITS; visit++) {
      JsonNode page = new Api(node, topic.name()).read("/dead");
      assertThat(page.path("total").asInt()).as("the total at look %d", visit).isEqualTo(3);
      assertThat(page.path("items").findValuesAsText("msgID"))
          .as("the ids at look %d", visit)
          .hasSize(3)
          .contains("order-1-1", FOREIGN.msgId());
    }

    awaitInDeadQueue(topic, 3);
    assertThat(takeDead(topic, 3))
        .anySatisfy(headers -> assertThat(id(headers)).isEqualTo(FOREIGN.msgId()))
        .anySatisfy(
            headers -> {
              assertThat(id(headers)).isEqualTo("order-1-1");
              assertThat(headers).containsKeys("batonReason", "batonDeadID");
            });
  }

  /** The two that stay are at the head, so that every redrive has to pass them. */
  private void redriveOthers(TestTopic topic) {
    putForeign(topic);
    topic.producer().publish(Sent.orders(1, 0, VISITS));
    awaitInDeadQueue(topic, VISITS + 2);
    topic.recorder().behave(call -> 200);

    List<Sent> others = Sent.orders(1, 1, VISITS);
    for (Sent other : others) {
      assertThat(
              new Api(node, topic.name()).post("/dead/redrive?msgID=" + other.msgId()).statusCode())
          .as("the redrive of %s", other.msgId())
          .isEqualTo(200);
    }

    assertThat(awaitHandled(node, topic, others)).matches(Verdict::isClean);
    awaitInDeadQueue(topic, 2);
    assertThat(takeDead(topic, 2))
        .extracting(PolicyIT::id)
        .containsExactlyInAnyOrder(FOREIGN.msgId(), "order-1-0");
  }

  private void overflow(TestTopic topic) {
    Api api = new Api(node, topic.name());
    List<Sent> sent = Sent.orders(1, 1, 30);
    topic.producer().publish(sent);
    soon(node, "all had died").until(() -> api.count("dead") == sent.size());

    JsonNode page = api.read("/dead");
    assertThat(page.path("total").asInt()).isEqualTo(sent.size());
    assertThat(page.path("items").findValuesAsText("msgID"))
        .isEqualTo(sent.stream().map(Sent::msgId).toList());

    topic.recorder().behave(call -> 200);
    assertThat(api.post("/dead/redrive").statusCode()).isEqualTo(200);
    assertThat(awaitHandled(node, topic)).matches(Verdict::isClean);
  }

  private void warning(TestTopic limited, TestTopic other) {
    Account account = new Account(node, limited);
    soon(node, "the warning")
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              assertThat(Account.sentences(account.health("warnings")))
                  .anyMatch(warning -> warning.contains("delivery-limit"));
              assertThat(account.loggedWarnings())
                  .anyMatch(line -> line.contains("delivery-limit"));
            });
    assertThat(Account.sentences(new Account(node, other).health("warnings")))
        .noneMatch(warning -> warning.contains("delivery-limit"));
    assertThat(node.isReady()).isTrue();
  }

  private void putForeign(TestTopic topic) {
    Queues.fill(
        rig.broker(), topic.id("dead"), 1, number -> Producer.properties(FOREIGN), FOREIGN.body());
  }

  private void awaitInDeadQueue(TestTopic topic, int count) {
    soon(node, count + " messages were in the dead queue")
        .untilAsserted(
            () -> assertThat(rig.broker().readyMessages(topic.id("dead"))).isEqualTo(count));
  }

  /** Consumes so many dead messages, and returns their headers. */
  private List<Map<String, Object>> takeDead(TestTopic topic, int count) {
    List<Map<String, Object>> taken = new ArrayList<>();
    soon(count + " dead messages taken")
        .until(
            () -> {
              GetResponse dead =
                  rig.broker().withChannel(channel -> channel.basicGet(topic.id("dead"), true));
              if (dead != null) {
                Map<String, Object> headers = dead.getProps().getHeaders();
                taken.add(headers == null ? Map.of() : headers);
              }
              return taken.size() == count;
            });
    return taken;
  }

  private static String id(Map<String, Object> headers) {
    return String.valueOf(headers.get("msgID"));
  }
}
