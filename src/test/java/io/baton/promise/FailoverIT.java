package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Crash;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A node's batches go on without it. Each fault hits two topics at once: one under steady traffic,
 * and a quiet one, to which nothing is published until its batches have moved.
 */
class FailoverIT {
  private static final int BATCHES = 24;
  private static final int STEPS = 3;
  private static final Duration LEASE = Duration.ofSeconds(10);

  /** The promise is 2 s. This leaves room for a busy machine, and still rules out the lease. */
  private static final Duration BY_LAST_WILL = Duration.ofSeconds(6);

  private static final Duration BY_LEASE = LEASE.plus(BY_LAST_WILL);

  @RegisterExtension final Rig rig = new Rig();

  private final Map<Node, Jmx> live = new LinkedHashMap<>();
  private final List<Crash> crashes = new ArrayList<>();
  private Database ledger;
  private TestTopic quiet;
  private TestTopic busy;

  @Test
  void batchesGoOnAfterAFreezeAndAfterKills() {
    ledger = rig.postgres();
    NodePlan plan = rig.nodes().ledger(ledger).handler(rig.recorder());
    busy = new TestTopic(rig.topic(), rig.producer(), rig.recorder());
    quiet = TestTopic.add(rig, plan);
    // The first node stores both topics, and the second is next in line for both.
    for (String id : List.of("a", "b", "c")) {
      Node node = plan.start(id);
      live.put(node, node.jmx());
    }
    Traffic traffic = Traffic.start(rig, BATCHES, Duration.ofMillis(250));

    freezeAndThaw(storer());
    Node storer = storer();
    kill(
        "a node that does not store",
        live.keySet().stream().filter(node -> !node.equals(storer)).findFirst().orElseThrow());
    kill("the storer", storer());

    traffic.close();
    assertOnlyExcusedRepeats(quiet);
    assertOnlyExcusedRepeats(busy);
    live.values().forEach(Jmx::close);
  }

  private void kill(String role, Node victim) {
    live.remove(victim).close();
    List<Gate> gates = catchInHandler(victim);
    Crash crash = crash(victim, Node::kill);
    gates.forEach(Gate::open);

    assertGoesOn("kill -9 of " + role, crash, gates, BY_LAST_WILL);
    quiet.awaitVerdict(); // The next round counts from a quiet topic.
  }

  private void freezeAndThaw(Node victim) {
    List<Gate> gates = catchInHandler(victim);
    List<Call> stale = gates.get(0).held();
    Set<String> staleIds = stale.stream().map(Call::msgId).collect(Collectors.toSet());
    Crash crash = crash(victim, Node::freeze);
    // The successors stay in the same messages, so that a stale finish would have rows to change.
    Gate successors = new Gate(quiet.recorder(), call -> staleIds.contains(call.msgId()));
    gates.forEach(Gate::open);

    assertGoesOn("freeze of the storer", crash, gates, BY_LEASE);
    Rig.await("the lease past").until(() -> since(crash).compareTo(LEASE.plusSeconds(1)) > 0);
    victim.thaw();
    Rig.await("the node back in both topics")
        .until(() -> ledger.number("SELECT count(*) FROM baton_node") == 6 && victim.isReady());

    for (Call call : stale) {
      assertThat(
              ledger.number(
                  "SELECT count(*) FROM baton_waiting WHERE msg_id = '" + call.msgId() + "'"))
          .as("still waiting: %s, whose success the thawed node has heard", call)
          .isOne();
      assertThat(quiet.callsOf(call.batchNo())).extracting(Call::msgId).containsOnly(call.msgId());
    }
    successors.open();
    quiet.awaitVerdict();
  }

  /** Returns the quiet topic's gate and the busy one's, once each holds all the node's batches. */
  private List<Gate> catchInHandler(Node victim) {
    Predicate<Call> its = call -> call.node().equals(victim.id());
    List<Gate> gates = List.of(new Gate(quiet.recorder(), its), new Gate(busy.recorder(), its));
    int handled = quiet.recorder().handledIds();
    int earlier = busy.recorder().calls().size();
    for (int step = 1; step <= STEPS; step++) {
      List<Sent> messages = new ArrayList<>();
      for (int batch = 1; batch <= BATCHES; batch++) {
        messages.add(Sent.step("round-" + crashes.size() + "-" + batch, step));
      }
      quiet.producer().publish(messages);
    }
    Rig.await("every quiet batch done or held")
        .until(
            () ->
                quiet.recorder().handledIds() - handled
                    == (BATCHES - gates.get(0).held().size()) * STEPS);
    Rig.await("every busy batch called")
        .until(
            () ->
                busy.recorder().calls().stream()
                        .skip(earlier)
                        .map(Call::batchNo)
                        .filter(batch -> batch.startsWith("order-"))
                        .distinct()
                        .count()
                    == BATCHES);
    gates.forEach(gate -> gate.awaitHolding(1));
    return gates;
  }

  private Crash crash(Node victim, Consumer<Node> fault) {
    Crash crash = Crash.now(victim.id());
    fault.accept(victim);
    crashes.add(crash);
    return crash;
  }

  private void assertGoesOn(String fault, Crash crash, List<Gate> gates, Duration limit) {
    Call fresh = probe();
    Duration intake = Duration.ofNanos(fresh.arrivedNanos() - crash.nanos());
    Duration without = awaitPause(quiet, crash, gates.get(0));
    Duration with = awaitPause(busy, crash, gates.get(1));
    System.out.printf(
        "Pause after %s: %d ms without traffic, %d ms with it, %d ms for a new message%n",
        fault, without.toMillis(), with.toMillis(), intake.toMillis());
    assertThat(List.of(without, with, intake))
        .as(fault)
        .allSatisfy(pause -> assertThat(pause).isLessThan(limit));
  }

  private static Duration awaitPause(TestTopic topic, Crash crash, Gate gate) {
    Rig.await("the held batches going on elsewhere")
        .until(
            () ->
                crash.moves(topic.recorder().calls()).stream()
                    .map(Crash.Move::last)
                    .toList()
                    .containsAll(gate.held()));
    return crash.pause(topic.recorder().calls()).orElseThrow();
  }

  /** Sends a new batch through the busy topic. */
  private Call probe() {
    String batch = "probe-" + UUID.randomUUID();
    busy.producer().publish(Sent.step(batch, 1));
    return Rig.await("a new message handled")
        .until(() -> busy.callsOf(batch), calls -> !calls.isEmpty())
        .get(0);
  }

  /** The node whose ingress route the busy topic's messages pass. */
  private Node storer() {
    Map<Node, Long> before = new HashMap<>();
    live.keySet().forEach(node -> before.put(node, stored(node)));
    probe();
    List<Node> storers =
        live.keySet().stream().filter(node -> stored(node) > before.get(node)).toList();
    assertThat(storers).hasSize(1);
    return storers.get(0);
  }

  private long stored(Node node) {
    return live.get(node).route(busy.id("ingress"), "ExchangesTotal");
  }

  private void assertOnlyExcusedRepeats(TestTopic topic) {
    Verdict verdict = topic.awaitVerdict();
    assertThat(verdict).matches(Verdict::isCleanButForRepeats);
    List<Call> calls = topic.recorder().calls();
    List<String> repeats = verdict.repeated();
    for (Crash crash : crashes) {
      repeats = crash.unexcused(repeats, calls);
    }
    assertThat(repeats).as("repeats of messages that were in no crashed node's handler").isEmpty();
  }

  private static Duration since(Crash crash) {
    return Duration.ofNanos(System.nanoTime() - crash.nanos());
  }
}
