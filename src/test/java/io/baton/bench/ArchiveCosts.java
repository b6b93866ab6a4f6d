package io.baton.bench;

import static io.baton.bench.Benchmark.RUN;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.bench.BatonDrainer.Attached;
import io.baton.bench.Results.Case;
import io.baton.demo.Database;
import io.baton.promise.Api;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the archive costs, and what it costs to look into it and to replay it, on a heap of 256 MB.
 */
record ArchiveCosts(Rig rig, Results results) {
  private static final int MANY = 10 * RUN;

  void measure() throws Exception {
    Database ledger = rig.postgres();
    NodePlan plan = BatonDrainer.plan(rig).ledger(ledger).heap("256m");
    String plain = BatonDrainer.topic(rig, plan);
    String kept = BatonDrainer.topic(rig, plan, "archive", "1d");
    String few = BatonDrainer.topic(rig, plan, "archive", "1d");
    String many = BatonDrainer.topic(rig, plan, "archive", "1d");
    Attached node = Attached.start(rig, plan, "a");

    BatonDrainer without = Benchmark.warm(rig, BatonDrainer.of(plain, node), 2 * RUN);
    BatonDrainer with = Benchmark.warm(rig, BatonDrainer.of(kept, node), RUN);
    results.interleave(
        new Case("Without an archive", () -> without.drain(rig, Load.of(RUN))),
        new Case("With an archive", () -> with.drain(rig, Load.of(RUN))));
    results.ratio(
        "With an archive / without",
        results.median("With an archive") / results.median("Without an archive"),
        "");
    results.add(
        "Archive bytes for a message",
        (double) Benchmark.size(ledger, "archive") / with.count("Handled"));

    fill(ledger, BatonDrainer.of(few, node), MANY / 100);
    BatonDrainer large = BatonDrainer.of(many, node);
    fill(ledger, large, MANY);
    questions(node, few, many);
    replay(node, large);
  }

  /** Archives that many messages, and has a tenth as many dead. */
  private void fill(Database ledger, BatonDrainer baton, int messages) throws Exception {
    baton.reset(0, false);
    Preload.into(ledger, baton.topic(), Load.of(messages));
    baton.await(messages);
    baton.stop();
    try (Feeder feeder = new Feeder(rig, baton.topic())) {
      feeder.fill(
          "baton." + baton.topic() + ".dead", messages / 10, i -> "dead-" + i % Load.BATCHES);
    }
    ask(baton.nodes().get(0), baton.topic(), "GET", "/dead"); // Copies them into the ledger.
  }

  private void questions(Attached node, String few, String many) throws Exception {
    List<Case> cases = new ArrayList<>();
    Map<String, String> paths = Map.of();
    for (String topic : List.of(few, many)) {
      String archived =
          Api.json(ask(node, topic, "GET", "/batch/messages?batchNo=batch-5"))
              .at("/items/5/msgID")
              .asText();
      String dead =
          Api.json(ask(node, topic, "GET", "/dead?after=500")).at("/items/0/msgID").asText();
      paths =
          new TreeMap<>(
              Map.of(
                  "A page of a batch",
                  "/batch/messages?batchNo=batch-5&limit=10",
                  "An archived message",
                  "/message/content?msgID=" + archived,
                  "A page of the dead",
                  "/dead?after=500",
                  "A dead message",
                  "/message/content?msgID=" + dead));
      for (var each : paths.entrySet()) {
        ask(node, topic, "GET", each.getValue());
        String path = "/api/topics/" + topic + each.getValue();
        cases.add(
            new Case(
                each.getKey() + " in ms, of " + (topic.equals(few) ? "few" : "many"),
                () -> Benchmark.millis(node, path, 7, 0)));
      }
    }
    results.interleave(cases.toArray(Case[]::new));
    for (String name : paths.keySet()) {
      results.ratio(
          name + ", of many / of a hundredth",
          results.median(name + " in ms, of many") / results.median(name + " in ms, of few"),
          "about 1");
    }
  }

  private void replay(Attached node, BatonDrainer baton) throws Exception {
    baton.reset(0, false);
    long start = System.nanoTime();
    HttpResponse<String> answer =
        ask(node, baton.topic(), "POST", "/replay?since=2020-01-01T00:00:00Z");
    assertThat(Api.json(answer).get("replayed").asInt()).isEqualTo(MANY);
    baton.await(MANY);
    results.add("Replaying and handling 1,000,000", MANY * 1e9 / (System.nanoTime() - start));
    baton.stop();
    baton.verify(MANY);
  }

  /** With no time limit. */
  private static HttpResponse<String> ask(Attached node, String topic, String method, String path)
      throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(node.node().uri("/api/topics/" + topic + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> answer =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer;
  }
}
