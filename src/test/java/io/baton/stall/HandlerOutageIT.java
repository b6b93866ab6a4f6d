package io.baton.stall;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.support.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two nodes tell a service that is away from messages that are bad. */
class HandlerOutageIT {
  /** With the gaps that double, this is long enough for the probes to reach their slowest pace. */
  private static final Duration OUTAGE = Duration.ofSeconds(20);

  @RegisterExtension final Rig rig = new Rig();

  private Node a;
  private Node b;

  @TestFactory
  Stream<DynamicTest> outagesAndBadMessages() {
    NodePlan plan = rig.nodes().ledger(rig.postgres());
    TestTopic claimed = burying(plan);
    TestTopic pinned = burying(plan);
    plan.set(pinned.setting("strategy"), "pinned").set(pinned.setting("pinned-ip"), "10.0.0.1");
    TestTopic busy = burying(plan);
    TestTopic oneSided = burying(plan);
    TestTopic poisoned = burying(plan);
    TestTopic limited = TestTopic.add(rig, plan);
    plan.set(limited.setting("rate"), "50/s");
    a = plan.set("baton.node.ip", "10.0.0.1").launch("a");
    b = plan.set("baton.node.ip", "10.0.0.2").start("b");
    a.awaitReady();

    Cases cases = new Cases();
    cases.add("an outage buries nothing, under claim", () -> outage(claimed));
    cases.add("an outage buries nothing, under pinned", () -> outage(pinned));
    cases.add("Retry-After is obeyed for each batch", () -> retryAfter(busy));
    cases.add("a node whose own service is down is relieved", () -> oneNodeDown(oneSided));
    cases.add("bad messages among good ones are buried", () -> poison(poisoned));
    cases.add("two nodes share one rate", () -> rate(limited));
    return cases.tests();
  }

  private TestTopic burying(NodePlan plan) {
    TestTopic topic = TestTopic.add(rig, plan);
    plan.set(topic.setting("on-exhausted"), "dead-letter")
        .set(topic.setting("retry.attempts"), 3)
        .set(topic.setting("retry.delay"), "200ms");
    return topic;
  }

  private void outage(TestTopic topic) {
    Account account = new Account(a, topic);
    Deadline back = Deadline.in(OUTAGE);
    topic.recorder().behave(call -> back.passed() ? 200 : 503);
    topic.producer().publish(Sent.orders(200, 1, 5));

    account.awaitProblem("The handler is down");
    assertThat(account.api().read("").get("handler").asText()).isEqualTo("down");
    assertThat(account.metric("baton_handler_up")).isZero();
    try (Jmx jmx = a.jmx()) {
      assertThat(account.attribute(jmx, "Handler")).isEqualTo("down");
    }
    assertThat(a.isReady()).isTrue();

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    int failed = topic.recorder().calls().size() - 1000;
    System.out.printf(
        "%d calls in the outage; all handled %d ms after it%n",
        failed, -back.nanosLeft() / 1_000_000);
    assertThat(failed).as("the calls in the outage").isLessThan(250);
    assertThat(account.api().count("dead")).isZero();
    assertThat(account.metric("baton_handler_up")).isOne();
    List<String> logged =
        a.log().lines().filter(line -> line.contains("topic=" + topic.name())).toList();
    assertThat(logged).filteredOn(line -> line.contains("The handler is down:")).hasSize(1);
    assertThat(logged).filteredOn(line -> line.contains("The handler is up again")).hasSize(1);
    assertThat(logged)
        .filteredOn(line -> line.contains("Attempt"))
        .as("two each for the nine batches before the outage is known")
        .hasSizeLessThanOrEqualTo(18);
  }

  private void retryAfter(TestTopic topic) {
    Deadline back = Deadline.in(Duration.ofSeconds(5));
    topic.recorder().retryAfter("10");
    topic
        .recorder()
        .behave(call -> back.passed() && !topic.recorder().calls().get(0).equals(call) ? 200 : 429);
    topic.producer().publish(Sent.orders(500, 1, 1));

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    Map<String, Call> last = new HashMap<>();
    for (Call call : topic.recorder().calls()) {
      Call before = last.put(call.msgId(), call);
      if (before != null) {
        assertThat(Duration.ofNanos(call.arrivedNanos() - before.arrivedNanos()))
            .as("the time from %s to %s", before, call)
            .isGreaterThan(Duration.ofMillis(9990));
      }
    }
    assertThat(topic.recorder().calls())
        .hasSizeGreaterThan(500)
        .extracting(Call::attempt)
        .containsOnly(1);
  }

  private void oneNodeDown(TestTopic topic) {
    Api api = new Api(b, topic.name());
    Recorder recorder = topic.recorder();
    recorder.behave(call -> call.node().equals("a") ? 503 : 200);
    topic.producer().publish(Sent.orders(100, 1, 2));
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(api.read("/nodes").findValuesAsText("state"))
        .containsExactlyInAnyOrder("relieved", "working");
    new Account(a, topic).awaitNoProblem();

    AtomicInteger step = new AtomicInteger(2);
    Runnable traffic =
        () -> topic.producer().publish(Sent.orders(20, step.incrementAndGet(), step.get()));
    long before = callsOn("a", recorder);
    awaitUnder(
        traffic, "two probes with borrowed batches", () -> callsOn("a", recorder) >= before + 2);
    recorder.behave(call -> 200);
    awaitUnder(
        traffic,
        "the batches coming back",
        () -> recorder.handledByNode().getOrDefault("a", 0L) > 20);

    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    assertThat(api.read("/nodes").findValuesAsText("state")).containsOnly("working");
    assertThat(api.count("dead")).isZero();
  }

  private static long callsOn(String node, Recorder recorder) {
    return recorder.calls().stream().filter(call -> call.node().equals(node)).count();
  }

  private static void awaitUnder(Runnable traffic, String what, BooleanSupplier done) {
    Rig.await(what)
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> {
              traffic.run();
              return done.getAsBoolean();
            });
  }

  private void poison(TestTopic topic) {
    Api api = new Api(a, topic.name());
    topic.recorder().behave(call -> call.msgId().startsWith("bad") ? 503 : 200);
    topic
        .producer()
        .publish(IntStream.range(0, 50).mapToObj(i -> Sent.step("bad" + i, 1)).toList());
    AtomicInteger step = new AtomicInteger();
    awaitUnder(
        () -> topic.producer().publish(Sent.orders(20, step.incrementAndGet(), step.get())),
        "all bad messages dead",
        () -> api.count("dead") == 50);

    List<Sent> good = Sent.orders(20, 1, step.get());
    assertThat(Rig.awaitVerdict(good, topic.recorder())).matches(Verdict::isClean);
    assertThat(topic.recorder().calls())
        .extracting(Call::attempt)
        .allMatch(attempt -> attempt <= 4);
  }

  /** The benchmark shows that the rate is also reached. */
  private void rate(TestTopic topic) {
    long began = System.nanoTime();
    topic.producer().publish(Sent.orders(100, 1, 5));
    assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    List<Call> calls = topic.recorder().calls();
    assertThat(topic.recorder().handledByNode()).containsOnlyKeys("a", "b");
    for (int i = 0; i < calls.size(); i++) {
      assertThat(calls.get(i).arrivedNanos() - began)
          .as("the time of call %d", i)
          .isGreaterThan((i - 5) * 20_000_000L);
    }
  }
}
