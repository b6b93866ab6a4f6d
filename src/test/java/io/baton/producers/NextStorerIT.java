package io.baton.producers;

import static io.baton.forms.Messages.withHeaders;
import static io.baton.producers.Flow.id;
import static io.baton.producers.Flow.json;
import static io.baton.producers.Flow.noHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.release.Release;
import io.baton.rig.Jmx;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import io.baton.stall.Templates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The storer is killed, and a node with mended settings takes its place. Both have the templates of
 * the release, as a user would have copied them.
 */
@Tag("all")
class NextStorerIT {
  @RegisterExtension final Rig rig = new Rig();

  private Stage stage;
  private TcpProxy brokerLink;
  private TcpProxy ledgerLink;

  @Test
  void nothingIsLostAndMendedSettingsFreeTheDead() throws IOException {
    stage = new Stage(rig, rig.nodes().ledger(rig.postgres()).set("baton.routes", oldTemplates()));
    Flow carts = stage.topic().set("msg-id", "generate").set("batch-no", "header:cart");
    Flow arrays =
        stage
            .topic()
            .set("split", "json:")
            .set("filter", "${body} !contains 'probe'")
            .set("batch-no", "json:/order")
            .set("on-missing-batch", "dead-letter");
    Flow fetches =
        stage
            .topic()
            .set("routing-key", "*.paid")
            .set("msg-id", "json:/id")
            .set("on-conflict", "dead-letter");
    NodePlan proxied = stage.plan().copy();
    brokerLink = proxied.proxyBroker();
    ledgerLink = proxied.proxyLedger();
    stage.use(proxied.start("first"));
    arrays.set("batch-no", "json:/order | json:/orderNo");
    fetches.set("routing-key", "*.refunded").set("msg-id", "json:/id + json:/state");
    Node next = stage.plan().launch("next");

    oldTemplatesSplitAndFilter(arrays);
    fetches.publishWithKey("7.paid", noHeaders(), "{'batchNo':7,'id':77,'state':'paid'}");
    fetches.publishWithKey("7.paid", noHeaders(), "{'batchNo':7,'id':77,'state':'shipped'}");
    fetches.awaitDead(1);
    fetches.awaitState("77", "handled");
    next.awaitReady();

    killBeforeTheAcknowledgement(carts, next);
    onlyMarkedMessagesCameTwice(carts);
    aRefusedElementKeepsItsIndex(arrays);
    aConflictGetsItsIdsAfresh(fetches);
    theOldBindingStaysWithAWarning(fetches);
  }

  private Path oldTemplates() throws IOException {
    Path folder = rig.scope().folder("routes");
    for (Path template : Release.templates()) {
      Files.copy(template, folder.resolve(template.getFileName()));
    }
    Templates.addFirst(
        folder,
        "intake",
        "- setHeader: { name: origin, simple: '${header.batonRoutingKey} ${header.batonType}' }");
    return folder;
  }

  private void oldTemplatesSplitAndFilter(Flow topic) {
    topic.publish(
        id("d").type("Orders"),
        "[{'order':'a'},{'probe':1},{'orderNo':'a'},{'order':'b'},{'order':'a'}]");

    assertThat(stage.node().log()).contains("replaces the built-in template baton-intake");
    assertThat(topic.expectBatch("a", "d#0", "d#4"))
        .map(call -> call.header("origin"))
        .containsOnly(topic.name() + " Orders");
    topic.expectBatch("b", "d#3");
    topic.awaitCount("filtered", 1);
    assertThat(topic.peekDead().body()).isEqualTo(json("{'orderNo':'a'}"));
    topic.awaitCount("handled", 3);
  }

  /**
   * The storer gets steps 11 to 20 while it cannot reach the ledger, and then stores at least one
   * of them while it cannot reach the broker.
   */
  private void killBeforeTheAcknowledgement(Flow topic, Node next) {
    Node first = stage.node();
    publishSteps(topic, 1, 10);
    topic.awaitCount("handled", 10);
    try (Jmx jmx = first.jmx()) {
      ledgerLink.silence();
      publishSteps(topic, 11, 20);
      topic
          .soon("the deliveries")
          .until(() -> jmx.route(topic.subject().id("intake"), "ExchangesCompleted") == 20);
    }
    brokerLink.silence();
    ledgerLink.heal();
    stage.use(next);
    topic.soon("a commit").until(() -> topic.count("handled") + topic.count("waiting") > 10);
    first.kill();
    brokerLink.cut();
    publishSteps(topic, 21, 30);
  }

  private static void publishSteps(Flow topic, int first, int last) {
    steps(first, last).forEach(step -> topic.publish(withHeaders(Map.of("cart", "c")), step));
  }

  private static List<String> steps(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(Integer::toString).toList();
  }

  /** A call that was running at the kill is repeated under its own id, and counts once here. */
  private static void onlyMarkedMessagesCameTwice(Flow topic) {
    topic
        .soon("the last step")
        .until(() -> topic.handled().stream().anyMatch(call -> call.body().equals("30")));
    Set<String> seen = new HashSet<>();
    List<String> calls =
        topic.handledIn("c").stream()
            .filter(call -> seen.add(call.msgId()))
            .map(
                call ->
                    call.body() + ("true".equals(call.header("batonRedelivered")) ? " again" : ""))
            // The broker may send later steps to the killed node before it notices.
            .map(call -> call.replaceFirst("^(2[1-9]|30) again", "$1"))
            .toList();

    int storedByTheFirst = calls.size() - 20;
    assertThat(storedByTheFirst).as("what the first node stored, by %s", calls).isBetween(11, 20);
    List<String> expected = new ArrayList<>(steps(1, storedByTheFirst));
    steps(11, 20).forEach(step -> expected.add(step + " again"));
    expected.addAll(steps(21, 30));
    assertThat(calls).isEqualTo(expected);
  }

  private static void aRefusedElementKeepsItsIndex(Flow topic) {
    topic.redrive(1);
    assertThat(topic.expectBatch("a", "d#0", "d#4", "d#2").get(2).body())
        .isEqualTo(json("{'orderNo':'a'}"));
  }

  private static void aConflictGetsItsIdsAfresh(Flow topic) {
    topic.redrive(1);
    assertThat(topic.expectBatch("7", "77", "77/shipped").get(1).header("batonRoutingKey"))
        .isEqualTo("7.paid");
  }

  private static void theOldBindingStaysWithAWarning(Flow topic) {
    topic.awaitWarning("*.paid", "unbind");
    topic.publishWithKey("8.paid", noHeaders(), "{'batchNo':8,'id':1,'state':'paid'}");
    topic.publishWithKey("8.refunded", noHeaders(), "{'batchNo':8,'id':2,'state':'refunded'}");
    topic.expectBatch("8", "1/paid", "2/refunded");
  }
}
