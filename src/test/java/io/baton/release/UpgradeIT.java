package io.baton.release;

import static io.baton.demo.Sent.steps;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import io.baton.demo.Call;
import io.baton.demo.Recorder.Handled;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The release leaves unfinished work of every kind, and today's build finishes it with the same
 * settings and the release's templates. Each kind has a topic, so that two node starts do for all.
 */
@Tag("all")
class UpgradeIT {
  private static final String ID = "node";
  private static final String IP = "10.0.0.2";
  private static final String NAMELESS = "This message has no msgID.";
  private static final int ORDERS = 5;

  /** The fields of an answer that the clock or a restart may change. */
  private static final Set<String> PASSING =
      Set.of("oldestWaitingSeconds", "owner", "ownerIp", "epoch");

  @RegisterExtension final Rig rig = new Rig();

  private Topic paused;
  private Topic parking;
  private Topic numbered;
  private Topic dying;
  private Topic pinned;
  private Node node;

  /** With no database in its settings, the node keeps the ledger in its folder. */
  @Test
  void onTheDefaultH2File() throws IOException {
    upgrade(rig.nodes());
  }

  @Test
  void onPostgres() throws IOException {
    upgrade(rig.nodes().ledger(rig.postgres()));
  }

  @Test
  void onMariaDb() throws IOException {
    upgrade(rig.nodes().ledger(rig.mariaDb()));
  }

  private void upgrade(NodePlan plan) throws IOException {
    addTopics(plan);
    node = plan.copy().jar(Release.jar()).start(ID);
    leaveABacklogBehindAPause();
    leaveAParkedBatch();
    leaveEarlyMessages();
    leaveDeadMessages();
    leaveAMovedPin();
    Map<String, JsonNode> releasesAnswers = askAboutEverything();
    node.stop();
    List<Integer> callsByTheRelease = callCounts();

    startTodayWithTheReleasesTemplates(plan);
    pinned.await(node, "leader", ID);
    pinned.await(node, "waiting", ORDERS * 2); // A new leader gets them from the broker again.
    releasesAnswers.forEach((path, answer) -> assertKept(path, answer, Topic.json(node.get(path))));
    knownIdsAreStillDuplicates();
    assertThat(callCounts()).as("calls before any order to go on").isEqualTo(callsByTheRelease);

    resume(paused);
    assertPositionsGoOn(paused);
    retryTheParkedBatch();
    fillTheGap();
    redrive();
    resume(pinned);
  }

  private void addTopics(NodePlan plan) {
    plan.set("baton.node.ip", IP);
    // Only with this setting does a topic make a route from the template baton-management.
    rig.broker().managementUrl().ifPresent(url -> plan.set("baton.management-url", url));
    paused = Topic.add(rig, plan);
    parking =
        Topic.add(rig, plan)
            .set("retry.attempts", 2)
            .set("retry.delay", "10ms")
            .set("retry.max-delay", "1h");
    numbered =
        Topic.add(rig, plan).set("sequence.from", "json:/step").set("sequence.gap-timeout", "1ms");
    dying = Topic.add(rig, plan).set("retry.attempts", 1).set("on-exhausted", "dead-letter");
    pinned = Topic.add(rig, plan).set("strategy", "pinned").set("pinned-ip", "10.0.0.1");
  }

  private void leaveABacklogBehindAPause() {
    handleSomeAndPause(paused);
    paused
        .producer()
        .publish(new Sent("lone", null, "{\"text\":\"Grüße\"}"), Sent.step("order-1", 1));
    paused.await(node, "waiting", ORDERS * 2 + 1);
    paused.await(node, "duplicates", 1);
  }

  private void leaveAParkedBatch() {
    parking.recorder().behave(call -> call.msgId().equals("stuck-2") ? 500 : 200);
    parking.producer().publish(steps("stuck", 1, 4));
    parking.await(node, "parked", 1);
    parking.await(node, "waiting", 3);
  }

  private void leaveEarlyMessages() {
    numbered.producer().publish(Sent.step("gap", 1), Sent.step("gap", 4), Sent.step("gap", 3));
    numbered.await(node, "handled", 1);
    numbered.await(node, "waiting", 2);
    numbered.await(node, "parked", 1);
    assertThat(numbered.get(node, "/message?msgID=gap-3").path("state").asText())
        .isEqualTo("early");
  }

  private void leaveDeadMessages() {
    dying.recorder().behave(call -> call.msgId().equals("doomed-2") ? 500 : 200);
    dying.producer().publishRaw(new AMQP.BasicProperties(), NAMELESS.getBytes(UTF_8));
    dying.producer().publish(steps("doomed", 1, 3));
    dying.await(node, "handled", 2);
    dying.await(node, "dead", 1);
    awaitDeadBodies(NAMELESS, Sent.step("doomed", 2).body());
  }

  /** The settings pin the topic to an address that no node has, so only the move lets it run. */
  private void leaveAMovedPin() {
    pinned.post(node, "/pin?ip=" + IP);
    pinned.await(node, "leader", ID);
    handleSomeAndPause(pinned);
    pinned.await(node, "waiting", ORDERS * 2);
  }

  private void handleSomeAndPause(Topic topic) {
    topic.producer().publish(Sent.orders(ORDERS, 1, 2));
    topic.await(node, "handled", ORDERS * 2);
    topic.post(node, "/pause");
    topic.producer().publish(Sent.orders(ORDERS, 3, 4));
  }

  private Map<String, JsonNode> askAboutEverything() {
    Map<String, JsonNode> answers = new LinkedHashMap<>();
    Stream.concat(
            topics().map(topic -> topic.path("")),
            Stream.of(
                paused.path("/batches"),
                paused.path("/message?msgID=order-1-1"),
                parking.path("/batches?state=parked"),
                numbered.path("/batches?state=parked"),
                numbered.path("/message?msgID=gap-3"),
                numbered.path("/message?msgID=gap-4"),
                dying.path("/dead"),
                dying.path("/message?msgID=doomed-2"),
                pinned.path("/message?msgID=order-1-1")))
        .forEach(path -> answers.put(path, Topic.json(node.get(path))));
    return answers;
  }

  private void startTodayWithTheReleasesTemplates(NodePlan plan) throws IOException {
    Path routes = Files.createDirectories(rig.folder(ID).resolve("routes"));
    List<Path> templates = Release.templates();
    for (Path template : templates) {
      // A node passes over a file that equals a built-in one byte for byte.
      Files.writeString(
          routes.resolve(template.getFileName()),
          "# A user's copy.\n" + Files.readString(template));
    }
    node = plan.start(ID);
    assertThat(templates).hasSize(8);
    for (Path template : templates) {
      String file = template.getFileName().toString();
      assertThat(node.log())
          .contains(file + " replaces the built-in template baton-" + file.replace(".yaml", ""));
    }
  }

  /** Today's answer must say all that the release's said. It may have further fields. */
  private static void assertKept(String where, JsonNode release, JsonNode today) {
    if (release.isObject()) {
      release
          .propertyStream()
          .filter(field -> !PASSING.contains(field.getKey()))
          .forEach(
              field ->
                  assertKept(
                      where + " " + field.getKey(), field.getValue(), today.path(field.getKey())));
    } else if (release.isArray()) {
      assertThat(today).as(where).hasSameSizeAs(release);
      for (int i = 0; i < release.size(); i++) {
        assertKept(where + " " + i, release.get(i), today.path(i));
      }
    } else {
      assertThat(today.toString()).as(where).isEqualTo(release.toString());
    }
  }

  /** The repeats are of handled, waiting, parked, early and dead messages. */
  private void knownIdsAreStillDuplicates() {
    for (Topic topic : topics().toList()) {
      long before = topic.get(node, "").required("duplicates").asLong();
      List<Sent> known = topic.producer().confirmed();
      topic.producer().publish(known);
      topic.await(node, "duplicates", before + known.size());
      // A conflict would mean that today's checksum of a body differs from the release's.
      assertThat(topic.get(node, "").required("conflicts").asLong()).isZero();
    }
  }

  private void resume(Topic topic) {
    topic.producer().publish(Sent.orders(ORDERS, 5, 5));
    topic.post(node, "/resume");
    assertFinished(topic, topic.producer().confirmed());
  }

  private void retryTheParkedBatch() {
    parking.recorder().behave(call -> 200);
    parking.post(node, "/batch/retry?batchNo=stuck");
    assertFinished(parking, steps("stuck", 1, 4));
    assertThat(handled(parking)).map(Call::attempt).containsExactly(1, 3, 1, 1);
    assertPositionsGoOn(parking);
  }

  /** The message goes through the API, so that the release's template baton-publish runs too. */
  private void fillTheGap() {
    Sent missing = Sent.step("gap", 2);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(node.uri(numbered.path("/messages")))
            .headers("msgID", missing.msgId(), "batchNo", missing.batchNo())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(missing.body()));
    assertThat(node.send(request).statusCode()).isEqualTo(202);
    assertFinished(numbered, steps("gap", 1, 4));
    assertPositionsGoOn(numbered);
  }

  /** The exhausted message joins the end of its batch, and the nameless one is refused again. */
  private void redrive() {
    dying.recorder().behave(call -> 200);
    assertThat(dying.post(node, "/dead/redrive").path("redriven").asInt()).isEqualTo(2);
    assertFinished(dying, Stream.of(1, 3, 2).map(step -> Sent.step("doomed", step)).toList());
    awaitDeadBodies(NAMELESS);
  }

  private void assertFinished(Topic topic, List<Sent> inOrder) {
    Rig.awaitVerdict(inOrder, topic.recorder());
    topic.await(node, "waiting", 0);
    topic.await(node, "parked", 0);
    topic.await(node, "handled", topic.recorder().handledIds());
    assertThat(Verdict.of(inOrder, topic.recorder().handled())).matches(Verdict::isClean);
  }

  /** A handler that refuses stale calls by epoch and position must accept today's calls. */
  private static void assertPositionsGoOn(Topic topic) {
    for (List<Call> batch :
        handled(topic).stream()
            .collect(groupingBy(call -> String.valueOf(call.batchNo())))
            .values()) {
      assertThat(batch).map(Call::epoch).isSorted();
      assertThat(batch)
          .map(Call::position)
          .isEqualTo(LongStream.rangeClosed(1, batch.size()).boxed().toList());
    }
  }

  private void awaitDeadBodies(String... bodies) {
    Rig.await("the dead queue")
        .untilAsserted(
            () ->
                assertThat(dying.get(node, "/dead").findValuesAsText("preview"))
                    .containsExactlyInAnyOrder(bodies));
  }

  private static List<Call> handled(Topic topic) {
    return topic.recorder().handled().stream().map(Handled::call).toList();
  }

  private List<Integer> callCounts() {
    return topics().map(topic -> topic.recorder().calls().size()).toList();
  }

  private Stream<Topic> topics() {
    return Stream.of(paused, parking, numbered, dying, pinned);
  }
}
