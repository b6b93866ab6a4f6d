package io.baton.source;

import static io.baton.demo.Sent.steps;
import static io.baton.source.Source.CLASSIC;
import static io.baton.source.Source.QUORUM;
import static io.baton.stall.Waits.awaitHandled;
import static io.baton.stall.Waits.holds;
import static io.baton.stall.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import io.baton.rig.Traffic;
import io.baton.stall.Account;
import io.baton.stall.Cases;
import io.baton.stall.RefusingTrigger;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Baton on queues that are not its own, and beside the programs that use them. */
@Tag("all")
class SourceQueueIT {
  private static final String TAKEN = "Another program consumes";
  private static final Map<String, Object> LIMITED =
      Map.of("x-queue-type", "quorum", "x-delivery-limit", 1);
  private static final Map<String, Object> SINGLE_ACTIVE =
      Map.of("x-queue-type", "classic", "x-single-active-consumer", true);

  /** A queue under traffic, with the consumer that Baton is to replace. */
  private record Move(Source source, OldConsumer old, Traffic traffic) {}

  @RegisterExtension final Rig rig = new Rig();

  /** The first node to start, and so the one that reads every source queue. */
  private Node node;

  @TestFactory
  Stream<DynamicTest> onTwoNodes() {
    Database ledger = rig.postgres();
    NodePlan plan = rig.nodes().ledger(ledger);
    Move classic = move(Source.add(rig, plan, CLASSIC));
    Move quorum = move(Source.add(rig, plan, QUORUM));
    Source limited = Source.add(rig, plan, LIMITED);
    Source missing = Source.addMissing(rig, plan, CLASSIC);
    Source singleActive = Source.add(rig, plan, SINGLE_ACTIVE);
    Source joined = Source.add(rig, plan, QUORUM);
    Source posted = Source.add(rig, plan, CLASSIC);
    Stranger onPosted = Stranger.join(posted);
    plan.set(singleActive.topic().setting("retry.attempts"), 1)
        .set(singleActive.topic().setting("on-exhausted"), "dead-letter");
    NodePlan proxied = plan.copy();
    TcpProxy link = proxied.proxyBroker();
    node = proxied.start("a");

    Cases cases = new Cases();
    cases.add("a second node starts", () -> plan.start("b"));
    Cases.Case waited = cases.add("it waits for the old consumers", () -> waits(classic, quorum));
    cases.add("it takes over a classic queue", () -> takesOver(classic), waited);
    cases.add("it takes over a quorum queue", () -> takesOver(quorum), waited);
    cases.add("a refusing database uses no deliveries", () -> refused(limited, ledger), waited);
    cases.add("a missing queue is waited for", () -> waitsForQueue(missing));
    cases.add("a post goes to the source queue", () -> post(posted, onPosted));
    cases.add("it leaves a quorum queue to a newcomer", () -> leaves(joined));
    Cases.Case read =
        cases.add("a single active consumer is no obstacle", () -> reads(singleActive));
    cases.add("a dead message is redriven", () -> redrive(singleActive.topic()), read);
    cases.addLast(
        "a reader that loses the broker is replaced",
        () -> replaced(link, classic.source(), quorum.source()));
    return cases.tests();
  }

  private Move move(Source source) {
    return new Move(source, rig.scope().open(() -> new OldConsumer(source)), source.startTraffic());
  }

  private void waits(Move... moves) {
    for (Move move : moves) {
      account(move.source()).awaitProblem(TAKEN, move.source().queue());
    }
    assertThat(node.isReady()).as("ready while it waits").isTrue();
    for (Move move : moves) {
      assertThat(move.source().consumers()).isOne();
      assertThat(move.source().topic().recorder().calls())
          .extracting(Call::node)
          .containsOnly(OldConsumer.NAME);
    }
  }

  private void takesOver(Move move) {
    Source source = move.source();
    Recorder recorder = source.topic().recorder();
    soon("the old consumer to fall behind").until(() -> source.ready() > 0);
    assertThat(recorder.calls()).extracting(Call::node).containsOnly(OldConsumer.NAME);

    move.old().close();

    soon(node, "Baton's first call")
        .until(() -> recorder.calls().stream().anyMatch(c -> !c.node().equals(OldConsumer.NAME)));
    awaitMoreTraffic(source);
    move.traffic().close();
    Verdict verdict = awaitHandled(node, source.topic());
    assertThat(verdict).matches(Verdict::isCleanButForRepeats);
    // On a starved machine, Spring gives up on its stop with one message in the listener.
    assertThat(verdict.repeated()).hasSizeLessThanOrEqualTo(1);
    account(source).awaitNoProblem();
  }

  /** Two closed connections would be enough for the queue to drop all that Baton holds. */
  private void refused(Source source, Database ledger) {
    RefusingTrigger trigger =
        RefusingTrigger.before("INSERT ON baton_waiting", "NEW.batch = 'refused'", ledger);
    try {
      source.topic().producer().publish(steps("refused", 1, 200));
      trigger.awaitRefusals(node, 4);
      holds(
          "the reader stays",
          Duration.ofSeconds(3),
          () -> assertThat(source.consumers()).as("consumers").isOne());
      assertThat(source.topic().recorder().calls()).isEmpty();
    } finally {
      trigger.drop();
    }
    assertThat(awaitHandled(node, source.topic())).matches(Verdict::isClean);
    assertThat(account(source).loggedWarnings())
        .anySatisfy(line -> assertThat(line).contains(source.queue(), "delivery limit"));
  }

  private void waitsForQueue(Source source) {
    account(source).awaitProblem("does not exist", source.queue());
    assertThat(post(source, Sent.step("early", 1)).statusCode()).isEqualTo(503);
    assertThatThrownBy(source::ready).hasMessageContaining("NOT_FOUND");

    source.declare();

    reads(source);
  }

  private void reads(Source source) {
    source.topic().producer().publish(Sent.withDuplicates(Sent.orders(5, 1, 10), 10));
    assertThat(awaitHandled(node, source.topic())).matches(Verdict::isClean);
    account(source).awaitNoProblem();
  }

  private void post(Source source, Stranger stranger) {
    Sent message = Sent.step("posted", 1);
    assertThat(post(source, message).statusCode()).isEqualTo(202);
    soon("the queue's consumer to get it")
        .untilAsserted(() -> assertThat(stranger.taken()).containsExactly(message.msgId()));
    assertThat(source.topic().recorder().calls()).isEmpty();

    stranger.close();

    assertThat(awaitHandled(node, source.topic(), List.of(message))).matches(Verdict::isClean);
  }

  private HttpResponse<String> post(Source source, Sent message) {
    return node.send(
        HttpRequest.newBuilder(node.uri("/api/topics/" + source.topic().name() + "/messages"))
            .header("msgID", message.msgId())
            .header("batchNo", message.batchNo())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(message.body())));
  }

  private void leaves(Source source) {
    source.awaitConsumers(1);

    Stranger stranger = Stranger.join(source);

    account(source).awaitProblem(TAKEN);
    source.awaitConsumers(1);
    List<Sent> sent = Sent.orders(5, 1, 10);
    source.topic().producer().publish(sent);
    soon("the newcomer to get every message").until(() -> stranger.taken().size() == sent.size());
    assertThat(source.topic().recorder().calls()).isEmpty();

    stranger.close();

    assertThat(awaitHandled(node, source.topic())).matches(Verdict::isClean);
    account(source).awaitNoProblem();
  }

  private void redrive(TestTopic topic) {
    Api api = new Api(node, topic.name());
    topic.recorder().behave(call -> 500);
    topic.producer().publish(Sent.step("failing", 1));
    soon(node, "the message had died").until(() -> api.count("inDeadQueue") == 1);
    topic.recorder().behave(call -> 200);

    assertThat(api.post("/dead/redrive").statusCode()).isEqualTo(200);

    assertThat(awaitHandled(node, topic)).matches(Verdict::isClean);
  }

  private void replaced(TcpProxy link, Source... sources) {
    for (Source source : sources) {
      source.topic().producer().publish(steps("cut", 1, 100));
    }

    link.cut();

    for (Source source : sources) {
      source.topic().producer().publish(steps("cut", 101, 200));
    }
    for (Source source : sources) {
      assertThat(awaitHandled(node, source.topic())).matches(Verdict::isCleanButForRepeats);
      assertThat(source.consumers()).isOne();
    }
  }

  private static void awaitMoreTraffic(Source source) {
    int before = source.topic().producer().confirmed().size();
    soon("more traffic").until(() -> source.topic().producer().confirmed().size() > before + 50);
  }

  private Account account(Source source) {
    return new Account(node, source.topic());
  }
}
