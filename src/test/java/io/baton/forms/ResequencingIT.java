package io.baton.forms;

import static io.baton.forms.Messages.ids;
import static io.baton.forms.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A batch is handled in the order of its own numbers. All checks follow one kill -9. */
@Tag("all")
class ResequencingIT {
  @RegisterExtension final Rig rig = new Rig();

  private Subject parks;
  private Subject skips;
  private Node node;

  @TestFactory
  Stream<DynamicTest> afterAKill() {
    NodePlan plan = rig.nodes().ledger(rig.postgres()).set("baton.lease", "4s");
    parks =
        Subject.add(rig, plan)
            .set("sequence.from", "header:seq")
            .set("sequence.gap-timeout", "500ms");
    skips =
        Subject.add(rig, plan)
            .set("sequence.from", "header:seq")
            .set("sequence.gap-timeout", "500ms")
            .set("sequence.on-gap", "skip");
    node = plan.start("first");
    publish(parks, "kill", 3, 2);
    parks.awaitState(node, "kill-2", "early");
    node.kill();
    node = plan.start("second");

    return Stream.of(
        dynamicTest("early messages survive", this::survive),
        dynamicTest("a shuffle with duplicates is handled in order", this::shuffle),
        dynamicTest("a gap parks the batch until the number comes", this::parkAndHeal),
        dynamicTest("on-gap skip goes on without it", this::skipBySetting),
        dynamicTest("an operator can skip a gap", this::skipByOrder),
        dynamicTest("bad numbers are dead, with reasons", this::badNumbers));
  }

  private void survive() {
    assertThat(Subject.json(node.get(parks.api("/message?msgID=kill-3"))).get("state").asText())
        .isEqualTo("early");
    publish(parks, "kill", 1);
    assertHandled(parks, "kill", 1, 2, 3);
  }

  private void shuffle() {
    List<Runnable> sends = new ArrayList<>();
    for (int number = 1; number <= 30; number++) {
      int seq = number;
      for (String batch : List.of("a", "b", "c")) {
        sends.addAll(Collections.nCopies(seq % 4 == 0 ? 2 : 1, () -> publish(parks, batch, seq)));
      }
    }
    Collections.shuffle(sends, new Random(5));
    sends.forEach(Runnable::run);

    for (String batch : List.of("a", "b", "c")) {
      assertHandled(parks, batch, IntStream.rangeClosed(1, 30).toArray());
    }
  }

  private void parkAndHeal() {
    publish(parks, "heal", 1, 3, 4);
    parks.awaitHandled("heal-1");
    JsonNode gap = awaitParked("heal").get("gap");
    assertThat(gap.get("missing").asInt()).isEqualTo(2);
    assertThat(gap.get("firstEarlyMsgID").asText()).isEqualTo("heal-3");
    assertThat(
            Subject.json(node.get(parks.api("/batches?state=parked"))).findValuesAsText("batchNo"))
        .contains("heal");
    assertThat(parks.handledIn("heal")).containsExactly("heal-1");

    publish(parks, "heal", 2);
    assertHandled(parks, "heal", 1, 2, 3, 4);
    assertThat(Subject.json(node.get(parks.api("/batch?batchNo=heal"))).get("gap").isNull())
        .isTrue();
  }

  private void skipBySetting() {
    publish(skips, "skip", 1, 4, 5);
    assertHandled(skips, "skip", 1, 4, 5);
    Rig.await("the warning").until(() -> node.log().contains("missing=2..3"));

    publish(skips, "skip", 2);
    assertThat(Subject.reason(skips.takeDead(1).get(0))).contains("2 is already passed");
  }

  private void skipByOrder() {
    publish(parks, "order", 3, 2);
    parks.awaitState(node, "order-2", "early");
    awaitParked("order");

    assertThat(node.post(parks.api("/batch/skip-gap?batchNo=order&missing=7")).statusCode())
        .isEqualTo(409);
    assertThat(parks.handledIn("order")).isEmpty();
    assertThat(node.post(parks.api("/batch/skip-gap?batchNo=order&missing=1")).statusCode())
        .isEqualTo(200);
    assertHandled(parks, "order", 2, 3);
  }

  private void badNumbers() {
    publish(parks, "bad", 1, 3);
    parks.awaitHandled("bad-1");
    publishAs(parks, "passed", "bad", 1);
    publishAs(parks, "repeated", "bad", 3);
    publishAs(parks, "fraction", "bad", "2.5");
    parks.publish(ids("unnumbered", "bad"), new byte[0]);
    publish(parks, "bad", 2);

    assertHandled(parks, "bad", 1, 2, 3);
    assertThat(parks.takeDead(4))
        .map(Subject::reason)
        .satisfiesExactly(
            reason -> assertThat(reason).contains("1 is already passed"),
            reason -> assertThat(reason).contains("3 is repeated"),
            reason -> assertThat(reason).contains("not an integer", "sequence.from"),
            reason -> assertThat(reason).contains("is missing", "sequence.from"));
  }

  private JsonNode awaitParked(String batch) {
    String call = parks.api("/batch?batchNo=%s", batch);
    return Subject.json(
        Rig.await("parked")
            .until(() -> node.get(call), answer -> answer.body().contains("\"parked\"")));
  }

  private static void publish(Subject topic, String batch, int... numbers) {
    Arrays.stream(numbers).forEach(number -> publishAs(topic, batch + "-" + number, batch, number));
  }

  private static void publishAs(Subject topic, String msgId, String batch, Object number) {
    topic.publish(
        withHeaders(Map.of("msgID", msgId, "batchNo", batch, "seq", number)), new byte[0]);
  }

  private static void assertHandled(Subject topic, String batch, int... numbers) {
    List<String> expected =
        Arrays.stream(numbers).mapToObj(number -> batch + "-" + number).toList();
    topic.awaitHandled(expected.get(expected.size() - 1));
    assertThat(topic.handledIn(batch)).isEqualTo(expected);
  }
}
