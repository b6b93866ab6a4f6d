package io.baton.promise;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What producers may send, and where to. Each case has a topic, and all share one node's start. */
@Tag("all")
class TopicsIT {
  private static final String IP = "192.0.2.7"; // Only recorded, never connected to.

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void oneNodeServesSeveralTopics() {
    Database ledger = rig.postgres();
    NodePlan plan = rig.nodes().ledger(ledger).set("baton.node.ip", IP);
    TestTopic plain = TestTopic.add(rig, plan);
    TestTopic forms = TestTopic.add(rig, plan);
    TestTopic direct = TestTopic.add(rig, plan);
    TestTopic wildcard = TestTopic.add(rig, plan);
    plan.set(wildcard.setting("routing-key"), wildcard.name() + ".#");
    rig.broker().withChannel(channel -> channel.exchangeDeclare(direct.name(), "direct", true));
    rig.broker().withChannel(channel -> channel.exchangeDeclare(wildcard.name(), "topic", true));
    plan.start("solo");

    // All three get the same ids, which are duplicates only within a topic.
    assertAll(
        () -> claimsNameTheNodeAndItsIp(plain, ledger),
        () -> existingExchangeRoutesByItsOwnRules(direct),
        () -> existingExchangeRoutesByItsOwnRules(wildcard),
        () -> messageWithoutIdIsDeadAndTheRestFlow(plain),
        () -> messagesWithoutBatchDoNotWaitForEachOther(plain),
        () -> bodiesKeepTheirBytes(forms));
  }

  private void claimsNameTheNodeAndItsIp(TestTopic topic, Database ledger) {
    String mine = " WHERE node_id = 'solo' AND node_ip = '" + IP + "'";
    CountDownLatch seen = new CountDownLatch(1);
    topic
        .recorder()
        .behave(
            call -> {
              seen.await();
              return 200;
            });
    topic.producer().publish(Sent.orders(3, 1, 4));
    try {
      Rig.await("three batches in the handler").until(() -> topic.recorder().calls().size() == 3);
      assertThat(ledger.number("SELECT count(*) FROM baton_claim" + mine)).isEqualTo(3);
    } finally {
      seen.countDown();
    }

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    Rig.await("the finishes recorded, with their bodies dropped")
        .until(
            () ->
                ledger.number("SELECT count(*) FROM baton_waiting") == 0
                    && ledger.number("SELECT sum(messages) FROM baton_finish" + mine) == 12);
  }

  private void existingExchangeRoutesByItsOwnRules(TestTopic topic) {
    Sent stray = Sent.step("order-1", 0);
    topic.publishWithKey(rig.broker(), "elsewhere", stray); // A fanout would deliver it, and first.
    topic.producer().publish(Sent.orders(3, 1, 4));

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(topic.callsOf("order-1"))
        .extracting(Call::msgId)
        .hasSize(4)
        .doesNotContain(stray.msgId());
  }

  private void messageWithoutIdIsDeadAndTheRestFlow(TestTopic topic) {
    byte[] body = "no id".getBytes(UTF_8);
    topic.producer().publish(Sent.step("around", 1));
    topic
        .producer()
        .publishRaw(
            new BasicProperties.Builder().headers(Map.of("batchNo", "around")).build(), body);
    topic.producer().publish(Sent.step("around", 2));

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(topic.callsOf("around")).extracting(Call::position).containsExactly(1L, 2L);
    GetResponse dead =
        Rig.await("the dead message")
            .until(
                () -> rig.broker().withChannel(channel -> channel.basicGet(topic.id("dead"), true)),
                Objects::nonNull);
    assertThat(dead.getBody()).isEqualTo(body);
    assertThat(dead.getProps().getHeaders().get("batonReason"))
        .asString()
        .contains("msgID is missing");
    assertThat(dead.getProps().getHeaders().get("batchNo")).hasToString("around");
  }

  private void messagesWithoutBatchDoNotWaitForEachOther(TestTopic topic) {
    CountDownLatch together = new CountDownLatch(2);
    topic
        .recorder()
        .behave(
            call -> {
              together.countDown();
              together.await();
              return 200;
            });
    Sent first = new Sent("lone-1", null, "1");
    topic.producer().publish(first, first, new Sent("lone-2", null, "2"));

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(topic.callsOf(null)).extracting(Call::position).containsExactly(1L, 1L);
    assertThat(topic.callsOf(null)).extracting(Call::attempt).containsOnly(1);
  }

  private void bodiesKeepTheirBytes(TestTopic topic) {
    record Form(String type, byte[] body) {}
    byte[] binary = new byte[200_000]; // Too large to travel in an announcement.
    IntStream.range(0, binary.length).forEach(i -> binary[i] = (byte) i);
    List<Form> forms =
        List.of(
            new Form("application/octet-stream", binary),
            new Form("text/plain; charset=ISO-8859-1", "Grüße".getBytes(ISO_8859_1)),
            new Form("text/plain; charset=UTF-16", "订单".getBytes(UTF_16)),
            new Form("application/json", new byte[] {'"', (byte) 0xFF, 0, '"'}),
            new Form("application/x-java-serialized-object", "not one".getBytes(UTF_8)),
            new Form("text/plain", new byte[0]));
    for (Form form : forms) {
      Map<String, Object> headers =
          Map.of("msgID", form.type(), "batchNo", "forms", "note", "订单 100%");
      topic
          .producer()
          .publishRaw(
              new BasicProperties.Builder().contentType(form.type()).headers(headers).build(),
              form.body());
    }

    Rig.await("every form handled").until(() -> topic.recorder().handledIds() == forms.size());
    assertThat(topic.recorder().calls())
        .zipSatisfy(
            forms,
            (call, form) -> {
              assertThat(call.bytes()).as(form.type()).isEqualTo(form.body());
              assertThat(call.header("Content-Type")).isEqualTo(form.type());
              assertThat(call.header("note")).isEqualTo("订单 100%");
            });
  }
}
