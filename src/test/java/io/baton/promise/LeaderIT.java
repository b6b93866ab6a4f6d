package io.baton.promise;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.demo.Call;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.ManagementApi;
import io.baton.rig.ManagementMock;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.util.FileSystemUtils;

/**
 * Three nodes, each on its own embedded ledger, run a pinned and a lowest-ip topic. Node starts are
 * dear, so the scenarios follow each other. The lowest-ip topic is under traffic nearly throughout.
 */
@Tag("all")
class LeaderIT {
  private static final int ORDERS = 10;
  private static final Duration LEASE = Duration.ofSeconds(20);

  @RegisterExtension final Rig rig = new Rig();

  private TestTopic lowest;
  private TestTopic pinned;
  private ManagementMock api;
  private NodePlan plan;
  private NodePlan ninesPlan;
  private Node nine;
  private Node ten;
  private Node hundred;

  /** The leaderships that followed a kill. No other may repeat a message. */
  private final Set<Long> afterKills = new HashSet<>();

  @Test
  void oneNodeHandlesEverythingAndTheNextGoesOn() throws Exception {
    startNodes();
    onlyTheChosenNodesHandle();
    theApiIsNotAskedForEachMessage();
    standbysNameTheLeader();
    aPauseOutlastsAMoveOfThePin();
    thePinMovesBetweenLiveNodes();
    Traffic traffic = Traffic.start(rig, ORDERS, Duration.ofMillis(200));
    theLeaderDiesWithItsDisk();
    pinnedMessagesWaitUntilThePinMoves();
    lowerJoinerTakesOverAndStrangerIsRefused();
    failoverNeedsNoApi();
    nodeThatTheApiRefusesLeadsWhenItIsLast();
    traffic.close();
    onlyKillsRepeatedAnything();

    theMovedPinOutlastsARestart();
    refusedStartKeepsTheQueueOfReceipts();
  }

  /** As text, 10.0.0.9 is the highest address, and by id its node is not the first. */
  private void startNodes() throws IOException, InterruptedException {
    ManagementApi real = new ManagementApi(rig);
    api = real.relay();
    plan =
        rig.nodes()
            .handler(rig.recorder())
            .topic("strategy", "lowest-ip")
            .set("baton.lease", LEASE.toSeconds() + "s")
            .set("baton.management-url", api.url());
    lowest = new TestTopic(rig.topic(), rig.producer(), rig.recorder());
    pinned = TestTopic.add(rig, plan);
    plan.set(pinned.setting("strategy"), "pinned").set(pinned.setting("pinned-ip"), "10.0.0.100");
    ninesPlan = real.asNewUser(at("10.0.0.9"), "management"); // Not monitoring.

    nine = ninesPlan.launch("nine");
    ten = at("10.0.0.10").launch("ten");
    hundred = real.asNewUser(at("10.0.0.100"), "").launch("hundred");
    List.of(nine, ten, hundred).forEach(Node::awaitReady);
    awaitLeader(lowest, nine, ten, hundred);
    awaitLeader(pinned, hundred, nine, ten);
    Rig.await("the idle leader listed")
        .untilAsserted(
            () ->
                assertThat(new Api(ten, pinned.name()).read("/nodes").findValuesAsText("state"))
                    .containsExactly("leader", "standby", "standby"));
  }

  private void onlyTheChosenNodesHandle() {
    for (TestTopic topic : List.of(lowest, pinned)) {
      topic.producer().publish(Sent.withDuplicates(Sent.orders(ORDERS, 1, 5), 7));
      assertThat(topic.awaitVerdict()).matches(Verdict::isClean);
    }
    assertThat(lowest.recorder().handledByNode()).containsOnlyKeys("nine");
    assertThat(pinned.recorder().handledByNode()).containsOnlyKeys("hundred");
    assertThat(consumers(lowest)).isOne();
    assertThat(consumers(pinned)).isOne();
  }

  private void theApiIsNotAskedForEachMessage() {
    int before = api.requests().size();
    long start = System.nanoTime();
    for (int batch = 1; batch <= 5; batch++) {
      String prefix = "burst-" + batch + "-";
      lowest
          .producer()
          .publish(
              Sent.orders(100, 1, 1).stream()
                  .map(order -> Sent.step(prefix + order.batchNo(), 1))
                  .toList());
    }
    assertThat(lowest.awaitVerdict()).matches(Verdict::isClean);
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds() + 2;
    assertThat(api.requests().size() - before)
        .as("calls for 500 messages: three nodes, each at most three a second")
        .isLessThanOrEqualTo((int) (9 * seconds));
  }

  private void standbysNameTheLeader() {
    assertAnswer(ten.get(path(lowest, "/batch?batchNo=order-1")), 409, "nine at 10.0.0.9");
    assertAnswer(ten.get(path(pinned, "/message?msgID=order-1-1")), 409, "hundred at 10.0.0.100");
    assertAnswer(hundred.get(path(pinned, "/message?msgID=order-1-1")), 200, "handled");
    assertAnswer(ten.post(path(lowest, "/pin?ip=10.0.0.10")), 409, "Only the strategy pinned");
    assertAnswer(ten.post(path(pinned, "/pin?ip=10.0.0")), 400, "IPv4 or IPv6");
    assertAnswer(ten.get(path(lowest, "")), 200, "\"leader\":\"nine\",\"leaderIp\":\"10.0.0.9\"");
    assertThat(gauge(ten, pinned)).isOne();
  }

  private void aPauseOutlastsAMoveOfThePin() {
    assertAnswer(nine.post(path(pinned, "/pause")), 200, "\"paused\":true");
    Api former = new Api(hundred, pinned.name());
    Rig.await("the leader paused").until(() -> former.read("").path("paused").asBoolean());
    ten.post(path(pinned, "/pin?ip=10.0.0.10"));
    awaitLeader(pinned, ten, nine, hundred);
    int calls = pinned.recorder().calls().size();
    pinned.producer().publish(Sent.step("held", 1));
    Api leader = new Api(ten, pinned.name());
    leader.awaitCount("waiting", 1);
    Rig.await("every node listed")
        .untilAsserted(
            () ->
                assertThat(former.read("/nodes").findValuesAsText("state"))
                    .containsExactly("standby", "standby", "leader"));
    assertThat(pinned.recorder().calls()).hasSize(calls);

    assertAnswer(hundred.post(path(pinned, "/resume")), 200, "\"paused\":false");
    assertThat(pinned.awaitVerdict()).matches(Verdict::isClean);
  }

  private void thePinMovesBetweenLiveNodes() {
    pinned.producer().publish(Sent.orders(ORDERS, 6, 20));
    HttpResponse<String> moved = ten.post(path(pinned, "/pin?ip=10.0.0.9"));
    assertAnswer(moved, 200, "10.0.0.9");
    assertThat(moved.body()).doesNotContain("No live node");
    awaitLeader(pinned, nine, ten, hundred);
    pinned.producer().publish(Sent.orders(ORDERS, 21, 25));
    assertThat(pinned.awaitVerdict()).matches(Verdict::isClean);
    assertThat(last(pinned).node()).isEqualTo("nine");
  }

  private void theLeaderDiesWithItsDisk() throws IOException {
    Gate gate = new Gate(pinned.recorder(), call -> call.node().equals("nine"));
    pinned.producer().publish(Sent.orders(ORDERS, 26, 30));
    awaitEveryOrder(gate);
    killNine("with the management API");
    gate.open();
    assertThat(FileSystemUtils.deleteRecursively(rig.folder("nine"))).isTrue();

    // Only nine ever handled these. A repeat of one would also be out of order.
    lowest.producer().publish(Sent.orders(ORDERS, 1, 5));
    lowest.producer().publish(Sent.step("after-old-ids", 1));
    Rig.await("what followed the old ids").until(() -> !lowest.callsOf("after-old-ids").isEmpty());
  }

  private void pinnedMessagesWaitUntilThePinMoves() {
    for (Node standby : List.of(ten, hundred)) {
      awaitHealth(standby, pinned, "nobody is consuming");
      assertThat(gauge(standby, pinned)).isZero();
      assertThat(gauge(standby, lowest)).isOne();
    }
    int calls = pinned.recorder().calls().size();
    pinned.producer().publish(Sent.orders(ORDERS, 31, 35));
    assertAnswer(ten.get(path(pinned, "/batch?batchNo=order-1")), 409, "No node leads");

    assertAnswer(ten.post(path(pinned, "/pin?ip=10.0.0.77")), 200, "No live node has the address");
    awaitHealth(hundred, pinned, "nobody is consuming; pinned to 10.0.0.77");
    Rig.await("all that is unfinished in the intake")
        .until(() -> rig.broker().readyMessages(pinned.id("in")) == ORDERS * 10);
    assertThat(consumers(pinned)).isZero();
    assertThat(pinned.recorder().calls()).hasSize(calls);

    assertAnswer(hundred.post(path(pinned, "/pin?ip=10.0.0.10")), 200, "10.0.0.10");
    Verdict verdict = pinned.awaitVerdict();
    assertThat(verdict).matches(Verdict::isCleanButForRepeats);
    assertThat(verdict.repeated())
        .containsExactlyInAnyOrderElementsOf(
            Sent.orders(ORDERS, 26, 26).stream().map(Sent::msgId).toList());
    assertThat(pinned.recorder().calls().stream().skip(calls).map(Call::node)).containsOnly("ten");
    awaitLeader(pinned, ten, hundred);
    assertThat(gauge(hundred, pinned)).isOne();
  }

  private void lowerJoinerTakesOverAndStrangerIsRefused() {
    long epoch = last(lowest).epoch();
    nine = ninesPlan.launch("nine");
    Node stranger =
        rig.nodes()
            .handler(rig.recorder())
            .topic("strategy", "pinned")
            .topic("pinned-ip", "10.0.0.1")
            .set("baton.node.ip", "10.0.0.1")
            .set("baton.management-url", api.url())
            .launch("stranger");

    deletedBindingIsReported();
    assertThat(stranger.awaitExit()).isOne();
    assertThat(stranger.log()).contains("with the strategy", "lowest-ip", "this one with pinned");
    nine.awaitReady();
    assertThat(awaitLeadership(nine, epoch).epoch()).isGreaterThan(epoch);
    awaitLeader(lowest, nine, ten, hundred);
    awaitHealth(nine, pinned, "standby behind ten at 10.0.0.10; pinned to 10.0.0.10");
  }

  /** A node that the API refuses may mend the binding first, and say nothing. So it goes again. */
  private void deletedBindingIsReported() {
    Rig.await("a warning about the binding")
        .until(
            () -> {
              rig.broker()
                  .withChannel(
                      channel ->
                          channel.queueUnbind(pinned.id("in"), pinned.name(), pinned.name()));
              return ten.log().contains("The binding of " + pinned.id("in"));
            });
  }

  private void failoverNeedsNoApi() {
    api.close();
    killNine("without the management API");
  }

  private void nodeThatTheApiRefusesLeadsWhenItIsLast() {
    assertThat(hundred.log()).contains("HTTP 401");
    long epoch = last(lowest).epoch();
    ten.stop();
    awaitLeadership(hundred, epoch);
    awaitHealth(hundred, lowest, "leader; the management API is unavailable");
  }

  private void onlyKillsRepeatedAnything() {
    Verdict verdict = lowest.awaitVerdict();
    assertThat(verdict).matches(Verdict::isCleanButForRepeats);
    Set<String> seen = new HashSet<>();
    List<Call> repeats =
        lowest.recorder().calls().stream().filter(call -> !seen.add(call.msgId())).toList();
    assertThat(repeats).map(Call::epoch).isNotEmpty().isSubsetOf(afterKills);
    assertThat(
            repeats.stream()
                .collect(groupingBy(call -> call.epoch() + " " + call.batchNo(), counting()))
                .values())
        .containsOnly(1L);
    assertThat(lowest.recorder().calls().stream().map(Call::node).distinct())
        .containsExactly("nine", "ten", "hundred");
  }

  /** With no other node and no queue to tell it, only its ledger knows where the pin is. */
  private void theMovedPinOutlastsARestart() {
    hundred.stop();
    rig.broker().withChannel(channel -> channel.queueDelete(pinned.id("node.ten")));
    ten = at("10.0.0.10").start("ten");
    awaitHealth(ten, pinned, "leader; pinned to 10.0.0.10");

    pinned.producer().publish(Sent.orders(ORDERS, 1, 40));
    Verdict verdict = pinned.awaitVerdict();
    assertThat(verdict).matches(Verdict::isCleanButForRepeats);
    assertThat(verdict.repeated()).as("the kill's repeats, and no more").hasSize(ORDERS);
  }

  private void refusedStartKeepsTheQueueOfReceipts() {
    Node mistaken =
        at("10.0.0.100")
            .topic("strategy", "pinned")
            .topic("pinned-ip", "10.0.0.100")
            .launch("hundred");
    assertThat(mistaken.awaitExit()).isOne();
    assertThat(mistaken.log()).contains("this one with pinned");
    assertThatNoException().isThrownBy(() -> rig.broker().readyMessages(lowest.id("node.hundred")));
  }

  private static void awaitEveryOrder(Gate gate) {
    gate.awaitHolding(ORDERS);
    assertThat(gate.held()).hasSize(ORDERS).map(Call::batchNo).doesNotHaveDuplicates();
  }

  /** Kills it with a message of every order in the handler, and waits for ten to go on. */
  private void killNine(String circumstance) {
    Gate gate = new Gate(lowest.recorder(), call -> call.node().equals("nine"));
    awaitEveryOrder(gate);
    long epoch = last(lowest).epoch();
    long killed = System.nanoTime();
    nine.kill();
    gate.open();

    Call first = awaitLeadership(ten, epoch);
    afterKills.add(first.epoch());
    Duration pause = Duration.ofNanos(first.arrivedNanos() - killed);
    System.out.printf("lowest-ip failover %s: %d ms%n", circumstance, pause.toMillis());
    assertThat(pause).isLessThan(LEASE.dividedBy(3));
  }

  /** The first call after the leadership with this epoch, which must come from that node. */
  private Call awaitLeadership(Node next, long epoch) {
    Rig.await(next.id() + " handles").until(() -> last(lowest).node().equals(next.id()));
    Call first =
        lowest.recorder().calls().stream()
            .filter(call -> call.epoch() > epoch)
            .findFirst()
            .orElseThrow(() -> new AssertionError("The epoch did not rise above " + epoch));
    assertThat(first.node()).isEqualTo(next.id());
    return first;
  }

  private NodePlan at(String ip) {
    return plan.copy().set("baton.node.ip", ip);
  }

  private long consumers(TestTopic topic) {
    return rig.broker().withChannel(channel -> channel.consumerCount(topic.id("in")));
  }

  private static Call last(TestTopic topic) {
    List<Call> calls = topic.recorder().calls();
    return calls.get(calls.size() - 1);
  }

  private static void awaitLeader(TestTopic topic, Node leader, Node... standbys) {
    awaitHealth(leader, topic, "ready; leader");
    for (Node standby : standbys) {
      awaitHealth(standby, topic, "ready; standby behind " + leader.id());
    }
  }

  private static void awaitHealth(Node node, TestTopic topic, String text) {
    Rig.await("the health of " + node.id())
        .untilAsserted(
            () ->
                assertThat(
                        new ObjectMapper()
                            .readTree(node.get("/actuator/health/readiness").body())
                            .findPath(topic.name())
                            .asText())
                    .contains(text));
  }

  private static double gauge(Node node, TestTopic topic) {
    return node.get("/actuator/prometheus")
        .body()
        .lines()
        .filter(line -> line.startsWith("baton_consuming{") && line.contains(topic.name()))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .findAny()
        .orElseThrow();
  }

  private static String path(TestTopic topic, String call) {
    return "/api/topics/" + topic.name() + call;
  }

  private static void assertAnswer(HttpResponse<String> answer, int status, String text) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    assertThat(answer.body()).contains(text);
  }
}
