package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A backlog waits in the ledger: it holds up no other batch, and a new node gets a share of it. */
@Tag("all")
@Tag("long")
class BacklogIT {
  private static final int BEHIND = 50_000;

  /** Together the bodies are larger than the heap. */
  private static final String BODY = "x".repeat(5_500);

  private static final Pattern TOOK = Pattern.compile("Took long-(\\d+)");

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void holdsOnlyItsOwnBatchAndIsSharedWithANewNode() {
    Database ledger = rig.postgres();
    // Each finish is a commit of its own. The server does not crash, so none need await the disk.
    ledger.execute(
        "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$");
    NodePlan plan = rig.nodes().ledger(ledger).heap("256m");
    TestTopic stuck = TestTopic.add(rig, plan);
    TestTopic standing = TestTopic.add(rig, plan);
    plan.set("baton.routes", Path.of("src/test/resources/backlog").toAbsolutePath())
        .set("service.url", stuck.recorder().url())
        .set(stuck.setting("handler"), "direct:cheap")
        .set(stuck.setting("retry.delay"), "100ms")
        .set(stuck.setting("retry.max-delay"), "1s");
    Node node = plan.start("a");

    failingBatchHoldsOnlyItself(stuck, node);
    newNodeTakesAShare(standing, plan);
  }

  private void failingBatchHoldsOnlyItself(TestTopic topic, Node node) {
    Api api = new Api(node, topic.name());
    topic.recorder().behave(call -> "long".equals(call.batchNo()) ? 503 : 200);
    Duration before = timeOthers(topic, 1, 25);
    rig.newProducer(topic.name())
        .publish(
            IntStream.rangeClosed(1, BEHIND + 1)
                .mapToObj(step -> new Sent("long-" + step, "long", BODY))
                .toList());
    api.awaitCount("waiting", BEHIND + 1);
    api.awaitCount("parked", 1);

    Duration beside = timeOthers(topic, 26, 50);
    assertThat(api.read("/batch?batchNo=long").path("backlog").asInt()).isEqualTo(BEHIND + 1);

    long healed = System.nanoTime();
    topic.recorder().behave(call -> 200);
    for (long left = BEHIND + 1; left > 0; ) { // The deadline is for a stall.
      long was = left;
      left =
          Rig.await("the batch draining")
              .pollInterval(Duration.ofSeconds(1))
              .until(() -> api.count("waiting"), now -> now < was);
    }
    System.out.printf(
        "500 other messages took %d ms before the backlog and %d ms beside it. It drained in %d s%n",
        before.toMillis(),
        beside.toMillis(),
        Duration.ofNanos(System.nanoTime() - healed).toSeconds());
    String log = node.log();
    int[] taken =
        TOOK.matcher(log).results().mapToInt(match -> Integer.parseInt(match.group(1))).toArray();
    assertThat(taken).isEqualTo(IntStream.rangeClosed(1, BEHIND + 1).toArray());
    assertThat(log.lines()).noneMatch(line -> line.contains("OutOfMemoryError"));
  }

  private static Duration timeOthers(TestTopic topic, int first, int last) {
    long start = System.nanoTime();
    topic.producer().publish(Sent.orders(20, first, last));
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private static void newNodeTakesAShare(TestTopic topic, NodePlan plan) {
    int batches = 20;
    int steps = 120;
    CountDownLatch joined = new CountDownLatch(1);
    topic
        .recorder()
        .behave(
            call -> {
              if (call.node().equals("b")) {
                joined.countDown();
              }
              // Slow until the new node has work, so that the backlog stands while it starts.
              return joined.await(1, TimeUnit.SECONDS) ? 200 : 204;
            });
    topic.producer().publish(Sent.orders(batches, 1, steps));
    Rig.await("every batch begun").until(() -> topic.recorder().calls().size() >= batches);

    plan.start("b");

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(
            topic.recorder().calls().stream()
                .filter(call -> call.node().equals("b"))
                .map(Call::batchNo)
                .distinct())
        .as("the batches that moved")
        .hasSizeBetween(batches / 5, batches * 4 / 5);
  }
}
