package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The intake's limits and max-backlog. Each case has a topic, and all share one node's start. */
@Tag("all")
class LimitsIT {
  private static final int LIMIT = 20;

  @RegisterExtension final Rig rig = new Rig();
  private NodePlan plan;
  private Node node;

  @Test
  void everyConfirmedMessageIsAccountedFor() {
    plan = rig.nodes();
    TestTopic rejecting = topic("queue.max-length=" + LIMIT);
    TestTopic small = topic("queue.max-length-bytes=1KB");
    TestTopic burying = topic("queue.max-length=" + LIMIT, "queue.overflow=dead-letter");
    TestTopic dropping = topic("queue.max-length=" + LIMIT, "queue.overflow=discard");
    TestTopic tuned =
        topic("queue.replicas=1", "queue.max-in-memory-length=5", "queue.max-in-memory-bytes=1MB");
    TestTopic bounded = topic("max-backlog=" + LIMIT);
    TestTopic older =
        topic(
            "queue.max-length=" + LIMIT, "queue.max-in-memory-length=5", "queue.overflow=discard");
    declareIntake(
        older, intake(older, Map.of("x-max-length", 500, "x-max-length-bytes", 1L << 32)));
    node = plan.start("solo");
    try (Jmx jmx = node.jmx()) {
      List.of(rejecting, small, burying, dropping).forEach(topic -> stopIntake(jmx, topic));
      assertAll(
          () -> producerIsRefused(jmx, rejecting, LIMIT),
          () -> producerIsRefused(jmx, small, 1024 / Sent.step("order-1", 10).body().length()),
          () -> oldestGiveWay(jmx, burying, "dead-letter", 80),
          () -> oldestGiveWay(jmx, dropping, "discard", 0),
          () -> argumentsReachTheBroker(tuned),
          () -> restWaitsInTheIntake(bounded),
          () -> existingLimitsStandAndAreNamed(older));
    }
  }

  @Test
  void intakeWithoutASingleActiveConsumerIsRefusedAndKept() {
    plan = rig.nodes();
    TestTopic topic = topic();
    Map<String, Object> arguments = intake(topic, Map.of("x-max-length", 500));
    arguments.remove("x-single-active-consumer");
    declareIntake(topic, arguments);

    node = plan.launch("solo");

    assertThat(node.awaitExit()).isOne();
    assertThat(node.log())
        .contains("cannot run on", "x-single-active-consumer", topic.id("in"))
        .doesNotContain("\tat ");
    assertThatThrownBy(() -> declareIntake(topic, intake(topic, Map.of("x-max-length", 500))))
        .hasMessageContaining("x-single-active-consumer");
  }

  private void producerIsRefused(Jmx jmx, TestTopic topic, int room) {
    assertThatThrownBy(() -> Sent.orders(1, 1, 1000).forEach(topic.producer()::publish))
        .hasRootCauseMessage("nacks received");
    int confirmed = topic.producer().confirmed().size();
    assertThat(confirmed).as("a quorum queue overshoots a little").isBetween(room, 2 * room);
    assertThat(ready(topic, "in")).isEqualTo(confirmed);

    jmx.operateRoute(topic.id("intake"), "start");

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(ready(topic, "dead")).isZero();
    Rig.await("room for the refused message")
        .ignoreException(IllegalStateException.class)
        .untilAsserted(() -> topic.producer().publish(Sent.step("order-1", confirmed + 1)));
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
  }

  private void oldestGiveWay(Jmx jmx, TestTopic topic, String overflow, int buried) {
    List<Sent> all = Sent.orders(4, 1, 25);
    topic.producer().publish(all);
    Rig.await("the overflow settled")
        .until(() -> ready(topic, "in") == LIMIT && ready(topic, "dead") == buried);

    jmx.operateRoute(topic.id("intake"), "start");

    assertThat(Rig.awaitVerdict(all.subList(all.size() - LIMIT, all.size()), topic.recorder()))
        .matches(Verdict::isClean);
    assertThat(takeDead(topic)).isEqualTo(all.stream().limit(buried).map(Sent::msgId).toList());
    assertThat(node.log()).containsOnlyOnce(topic.setting("queue.overflow") + " is " + overflow);
  }

  private void argumentsReachTheBroker(TestTopic topic) {
    Map<String, Object> limits =
        Map.of(
            "x-quorum-initial-group-size", 1,
            "x-max-in-memory-length", 5,
            "x-max-in-memory-bytes", 1 << 20);
    declareIntake(topic, intake(topic, limits));
    for (String name : limits.keySet()) {
      Map<String, Object> other = intake(topic, limits);
      other.put(name, 3);
      assertThatThrownBy(() -> declareIntake(topic, other))
          .hasMessageContaining("inequivalent arg '" + name + "'");
    }
    assertThat(node.log())
        .containsOnlyOnce("has ignored " + topic.setting("queue.max-in-memory-length"));
    topic.producer().publish(Sent.orders(4, 1, 5));
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
  }

  private void restWaitsInTheIntake(TestTopic topic) {
    CountDownLatch open = new CountDownLatch(1);
    topic
        .recorder()
        .behave(
            call -> {
              open.await();
              return 200;
            });
    try {
      topic.producer().publish(Sent.orders(10, 1, 30));
      Rig.await("a full ledger").until(() -> waiting(topic) >= LIMIT);
      // At most one group past the limit, and one prefetch more in the node's hands.
      Rig.await("the rest in the intake").until(() -> ready(topic, "in") >= 300 - 3 * LIMIT);
      assertThat(waiting(topic)).isLessThan(2 * LIMIT);
    } finally {
      open.countDown();
    }

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
  }

  private void existingLimitsStandAndAreNamed(TestTopic topic) {
    assertThat(node.log().lines().filter(line -> line.contains("with other limits")))
        .singleElement()
        .asString()
        .contains(
            topic.id("in"),
            "x-max-length=500 in place of " + LIMIT,
            "x-max-length-bytes=4294967296 in place of none",
            "x-max-in-memory-length=none in place of 5",
            "x-overflow=reject-publish in place of drop-head",
            "delete it while it is empty");
    topic.producer().publish(Sent.orders(4, 1, 25));
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
  }

  private TestTopic topic(String... settings) {
    TestTopic topic = TestTopic.add(rig, plan);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      plan.set(topic.setting(parts[0]), parts[1]);
    }
    return topic;
  }

  private void stopIntake(Jmx jmx, TestTopic topic) {
    jmx.operateRoute(topic.id("intake"), "stop");
    Rig.await("no consumer")
        .until(
            () -> rig.broker().withChannel(channel -> channel.consumerCount(topic.id("in"))) == 0);
  }

  /** Spelt out, since queues that exist have these arguments whatever the code comes to say. */
  private static Map<String, Object> intake(TestTopic topic, Map<String, Object> limits) {
    Map<String, Object> arguments = new HashMap<>(limits);
    arguments.put("x-queue-type", "quorum");
    arguments.put("x-single-active-consumer", true);
    arguments.put("x-delivery-limit", Integer.MAX_VALUE);
    arguments.put("x-consumer-timeout", 315_360_000_000L);
    arguments.put("x-overflow", "reject-publish");
    arguments.put("x-dead-letter-strategy", "at-least-once");
    arguments.put("x-dead-letter-exchange", "");
    arguments.put("x-dead-letter-routing-key", topic.id("dead"));
    return arguments;
  }

  private void declareIntake(TestTopic topic, Map<String, Object> arguments) {
    rig.broker()
        .withChannel(
            channel -> channel.queueDeclare(topic.id("in"), true, false, false, arguments));
  }

  private long ready(TestTopic topic, String queue) {
    return rig.broker().readyMessages(topic.id(queue));
  }

  private long waiting(TestTopic topic) {
    return new Api(node, topic.name()).count("waiting");
  }

  private List<String> takeDead(TestTopic topic) {
    return rig.broker().takeAll(topic.id("dead")).stream()
        .map(dead -> dead.getProps().getHeaders().get("msgID").toString())
        .toList();
  }
}
