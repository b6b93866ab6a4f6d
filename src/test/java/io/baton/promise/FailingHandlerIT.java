package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.baton.demo.Call;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A message that keeps failing holds its own batch, and only that. */
class FailingHandlerIT {
  private static final String STUCK = "order-1-2";
  private static final int ATTEMPTS = 4;

  /** After each failure: three doublings, and then the shortest interval of a parked batch. */
  private static final List<Integer> WAITS_MILLIS = List.of(100, 200, 400, 640);

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void isRetriedInOrderWhileOtherBatchesGoOn() {
    NodePlan plan =
        rig.nodes().set("baton.routes", Path.of("src/test/resources/failing").toAbsolutePath());
    TestTopic http = TestTopic.add(rig, plan);
    TestTopic route = TestTopic.add(rig, plan);
    plan.set(route.setting("handler"), "direct:users-route")
        .set("service.url", route.recorder().url());
    for (TestTopic topic : List.of(http, route)) {
      plan.set(topic.setting("retry.attempts"), ATTEMPTS)
          .set(topic.setting("retry.delay"), "100ms")
          .set(topic.setting("retry.max-delay"), "800ms")
          .set(topic.setting("concurrency"), 1); // A wait that held the thread would stop them all.
    }
    Node node = plan.start("solo");

    try (Jmx jmx = node.jmx()) {
      assertAll(() -> failsAndHeals(http, jmx), () -> failsAndHeals(route, jmx));
    }
    assertThat(node.log()).contains("HTTP 503", "Out of stock", "the batch is parked");
  }

  private static void failsAndHeals(TestTopic topic, Jmx jmx) {
    AtomicBoolean broken = new AtomicBoolean(true);
    topic.recorder().behave(call -> broken.get() && call.msgId().equals(STUCK) ? 503 : 200);
    topic.producer().publish(Sent.orders(5, 1, 4));
    Rig.await("the batch parked")
        .until(() -> jmx.processor(topic.id("park"), "ExchangesCompleted") > 0);
    topic.producer().publish(Sent.orders(5, 5, 8));

    Rig.await("the other batches done").until(() -> topic.recorder().handledIds() >= 4 * 8 + 1);
    assertThat(topic.callsOf("order-1")).extracting(Call::msgId).containsOnly("order-1-1", STUCK);

    broken.set(false);
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    List<Call> tries =
        topic.recorder().calls().stream().filter(call -> call.msgId().equals(STUCK)).toList();
    assertBackOff(tries);
    int failures = tries.size() - 1;
    assertThat(jmx.route(topic.id("delivery"), "ExchangesFailed"))
        .as("failures handled")
        .isEqualTo(failures);
    assertThat(jmx.route(topic.id("retry"), "ExchangesTotal")).as("verdicts").isEqualTo(failures);
    assertThat(jmx.processor(topic.id("retry-later"), "ExchangesCompleted"))
        .as("retries")
        .isEqualTo(ATTEMPTS - 1);
    assertThat(jmx.processor(topic.id("park"), "ExchangesCompleted"))
        .as("parkings")
        .isEqualTo(failures - (ATTEMPTS - 1));
  }

  private static void assertBackOff(List<Call> tries) {
    assertThat(tries).hasSizeGreaterThan(ATTEMPTS);
    for (int i = 1; i <= ATTEMPTS; i++) {
      assertThat(tries.get(i).attempt()).isEqualTo(i + 1);
      assertThat(Duration.ofNanos(tries.get(i).arrivedNanos() - tries.get(i - 1).arrivedNanos()))
          .as("the wait after failure %d", i)
          .isGreaterThanOrEqualTo(Duration.ofMillis(WAITS_MILLIS.get(i - 1)));
    }
  }
}
