package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A message that ends the JVM is told apart from those in flight with it, and then parked. */
@Tag("all")
class PoisonIT {
  private static final String POISON = "order-1-1";
  private static final int INNOCENT = 3;
  private static final int HALTED = 42;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void stopsKillingAfterFourDeaths() {
    Recorder recorder = rig.recorder();
    NodePlan plan =
        rig.nodes()
            .ledger(rig.postgres())
            .set("baton.routes", Path.of("src/test/resources/poison").toAbsolutePath())
            .set("service.url", recorder.url())
            .topic("handler", "direct:deadly")
            .topic("retry.delay", "100ms")
            .topic("retry.max-delay", "100ms");
    Node first = plan.start("solo");
    dieAmongInnocents(
        () -> {
          rig.producer().publish(Sent.orders(INNOCENT + 1, 1, 2));
          return first;
        });
    dieAmongInnocents(() -> plan.launch("solo"));
    dieAmongInnocents(() -> plan.launch("solo"));
    recorder.behave(call -> 200);
    assertThat(plan.launch("solo").awaitExit())
        .as("the death with no other call")
        .isEqualTo(HALTED);

    Api api = new Api(plan.start("solo"), rig.topic());
    api.awaitCount("parked", 1);
    api.awaitCount("handled", INNOCENT * 2);
    JsonNode head = api.read("/batch?batchNo=order-1").path("head");
    assertThat(head.path("msgID").asText()).isEqualTo(POISON);
    assertThat(head.path("lastError").asText()).contains("Nodes keep dying");
    Rig.await("ten times max-delay with no further try")
        .during(Duration.ofSeconds(1))
        .until(
            () ->
                recorder.calls().stream().filter(call -> call.msgId().equals(POISON)).count() == 4);

    assertThat(api.post("/batch/skip?batchNo=order-1&msgID=" + POISON).statusCode()).isIn(200, 202);
    assertThat(rig.awaitVerdict()).matches(Verdict::isCleanButForRepeats);
    assertThat(api.count("dead")).isOne();
  }

  private void dieAmongInnocents(Supplier<Node> life) {
    CountDownLatch innocents = new CountDownLatch(INNOCENT);
    CountDownLatch died = new CountDownLatch(1);
    rig.recorder()
        .behave(
            call -> {
              if (call.msgId().equals(POISON)) {
                innocents.await();
                return 200;
              }
              innocents.countDown();
              died.await();
              return 503;
            });
    assertThat(life.get().awaitExit()).isEqualTo(HALTED);
    died.countDown();
  }
}
