package io.baton.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Crash;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A node of the release and one of today's build share a claim topic and a pinned one under
 * traffic, as they do during a rolling upgrade or on the way back from one.
 */
@Tag("all")
class SideBySideIT {
  private static final String RELEASE = "release";
  private static final String TODAY = "today";
  private static final Map<String, String> IPS = Map.of(RELEASE, "10.0.0.1", TODAY, "10.0.0.2");
  private static final int ORDERS = 10;

  /** It is so long that a takeover by a node's last will differs clearly from one without. */
  private static final Duration LEASE = Duration.ofMinutes(1);

  @RegisterExtension final Rig rig = new Rig();

  private NodePlan plan;
  private Topic claim;
  private Topic pinned;

  /** Only today's node has this topic, which has a setting that the release does not know. */
  private Topic modern;

  @Test
  void workPassesBothWaysAndThePromisesHold() {
    plan = rig.nodes().ledger(rig.postgres()).set("baton.lease", LEASE.toSeconds() + "s");
    NodePlan noTopics = plan.copy();
    claim = Topic.add(rig, plan);
    pinned = Topic.add(rig, plan).set("strategy", "pinned").set("pinned-ip", IPS.get(RELEASE));
    modern = Topic.add(rig, plan.copy()).set("on-conflict", "dead-letter");
    Node release = launch(RELEASE);
    Node today = launch(TODAY);
    List.of(release, today).forEach(Node::awaitReady);
    aNewSettingKeepsTheVersionsApart(noTopics);
    Traffic traffic = Traffic.start(rig, this::publish, ORDERS, Duration.ofMillis(200));
    awaitCallFrom(pinned, release);

    passTheStoring(release, today);
    passTheStoring(today, release);
    movePin(release, today);
    movePin(today, release);

    release.stop();
    takeEverything(today);

    release = join(RELEASE, today);
    Crash crash = killInMidCall(today, release);

    traffic.close();
    onlyTheKillRepeatedAnything(claim, release, crash);
    onlyTheKillRepeatedAnything(pinned, release, crash);
  }

  private Node launch(String id) {
    NodePlan own = id.equals(RELEASE) ? plan.copy().jar(Release.jar()) : modern.plan().copy();
    return own.set("baton.node.ip", IPS.get(id)).launch(id);
  }

  /** Whichever comes second is refused. The rest of the test shows that this did no harm. */
  private void aNewSettingKeepsTheVersionsApart(NodePlan noTopics) {
    Node lateRelease = withOnly(modern, noTopics).plan().jar(Release.jar()).launch("late-release");
    Node lateToday =
        withOnly(claim, noTopics).set("on-conflict", "dead-letter").plan().launch("late-today");

    assertThat(lateRelease.awaitExit()).as("the release's exit status").isOne();
    assertThat(lateRelease.log()).contains("The live node \"today\"", modern.name(), "claim/2");
    assertThat(lateToday.awaitExit()).as("the exit status of today's build").isOne();
    assertThat(lateToday.log()).contains("\"release\"", claim.name());
    modern.producer().publish(Sent.orders(ORDERS, 1, 2));
    assertThat(modern.awaitVerdict()).matches(Verdict::isClean);
  }

  private static Topic withOnly(Topic topic, NodePlan noTopics) {
    return new Topic(topic.name(), noTopics.copy(), topic.producer(), topic.recorder())
        .set("handler", topic.recorder().url());
  }

  private void publish(List<Sent> messages) {
    claim.producer().publish(messages);
    pinned.producer().publish(messages);
  }

  /** A node gives up storing when its intake route stops, and then queues behind the other. */
  private void passTheStoring(Node from, Node to) {
    try (Jmx former = from.jmx();
        Jmx storer = to.jmx()) {
      former.operateRoute(claim.id("intake"), "stop");
      awaitRise(to.id() + " stores", () -> storer.route(claim.id("intake"), "ExchangesCompleted"));
      // Handling alone would not show this, since a node also finds its work in the ledger.
      awaitRise(
          from.id() + " understands what " + to.id() + " announces",
          () -> former.processor(claim.id("lane"), "ExchangesCompleted"));
      awaitCallFrom(claim, from);
      awaitCallFrom(claim, to);
      former.operateRoute(claim.id("intake"), "start");
    }
  }

  /** Then all is sent again. The new leader knows those ids only from the other's receipts. */
  private void movePin(Node asked, Node leader) {
    pinned.post(asked, "/pin?ip=" + IPS.get(leader.id()));
    awaitCallFrom(pinned, leader);
    pinned.await(asked, "leader", leader.id());
    pinned.producer().publish(pinned.producer().confirmed().stream().distinct().toList());
  }

  /** The node is the only one left, and so must store, own and lead everything. */
  private void takeEverything(Node survivor) {
    movePin(survivor, survivor);
    claim.producer().publish(Sent.orders(ORDERS, 1, 1));
    for (Topic topic : List.of(claim, pinned)) {
      int before = topic.recorder().calls().size();
      Rig.await("every order on " + survivor.id())
          .until(
              () ->
                  topic.recorder().calls().stream()
                          .skip(before)
                          .filter(call -> call.node().equals(survivor.id()))
                          .map(Call::batchNo)
                          .distinct()
                          .count()
                      == ORDERS);
    }
  }

  private Node join(String id, Node leader) {
    Node joiner = launch(id).awaitReady();
    pinned.await(joiner, "leader", leader.id());
    pinned.await(joiner, "pin", IPS.get(leader.id()));
    awaitCallFrom(claim, joiner);
    awaitCallFrom(claim, leader);
    return joiner;
  }

  /** The victim has been running longer, so it is the storer as well as the leader. */
  private Crash killInMidCall(Node victim, Node survivor) {
    CountDownLatch killed = new CountDownLatch(1);
    Set<String> heldClaims = holdCalls(claim, victim, killed);
    Set<String> heldPinned = holdCalls(pinned, victim, killed);
    Rig.await("calls of " + victim.id() + " in both handlers")
        .until(() -> !heldClaims.isEmpty() && heldPinned.size() == ORDERS);
    Crash crash = Crash.now(victim.id());
    victim.kill();
    killed.countDown();

    takeEverything(survivor);
    for (Topic topic : List.of(claim, pinned)) {
      assertThat(crash.pause(topic.recorder().calls()).orElseThrow())
          .as("the takeover from %s", victim.id())
          .isLessThan(LEASE.dividedBy(2));
    }
    return crash;
  }

  /** Keeps the node's calls in the handler, and collects their batches. */
  private static Set<String> holdCalls(Topic topic, Node node, CountDownLatch until) {
    Set<String> batches = ConcurrentHashMap.newKeySet();
    topic
        .recorder()
        .behave(
            call -> {
              if (call.node().equals(node.id())) {
                batches.add(call.batchNo());
                until.await();
              }
              return 200;
            });
    return batches;
  }

  private static void onlyTheKillRepeatedAnything(Topic topic, Node node, Crash crash) {
    // Once this message is handled, the node has seen every duplicate that was sent before it.
    topic.producer().publish(Sent.step("last", 1));
    topic.awaitVerdict();
    topic.await(node, "waiting", 0);
    Verdict verdict = topic.awaitVerdict();
    assertThat(verdict).matches(Verdict::isCleanButForRepeats);
    assertThat(crash.unexcused(verdict.repeated(), topic.recorder().calls()))
        .as("repeats that the kill does not excuse")
        .isEmpty();
  }

  private static void awaitCallFrom(Topic topic, Node node) {
    awaitRise(
        node.id() + " handles " + topic.name(),
        () -> topic.recorder().handledByNode().getOrDefault(node.id(), 0L));
  }

  private static void awaitRise(String what, LongSupplier count) {
    long before = count.getAsLong();
    Rig.await(what).until(() -> count.getAsLong() > before);
  }
}
