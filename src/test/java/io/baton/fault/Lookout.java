package io.baton.fault;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.demo.Resource;
import io.baton.rig.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Reads the nodes' health every second, as a monitor would, and notes when it tells of trouble. */
final class Lookout implements Resource {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final NavigableSet<Long> told = new ConcurrentSkipListSet<>();
  private final Supplier<List<Node>> nodes;

  Lookout(Supplier<List<Node>> nodes) {
    this.nodes = nodes;
    timer.scheduleAtFixedRate(this::look, 0, 1, TimeUnit.SECONDS);
  }

  /** When a node named a problem, or none answered, which no monitor takes for an idle topic. */
  NavigableSet<Long> told() {
    return told;
  }

  private void look() {
    long now = System.nanoTime();
    List<CompletableFuture<List<JsonNode>>> asked = nodes.get().stream().map(this::ask).toList();
    CompletableFuture.allOf(asked.toArray(CompletableFuture[]::new))
        .thenRun(
            () -> {
              List<JsonNode> problems = asked.stream().flatMap(a -> a.join().stream()).toList();
              if (problems.isEmpty() || !problems.stream().allMatch(JsonNode::isEmpty)) {
                told.add(now);
              }
            });
  }

  /** A node's problems by topic. Release 0.1 has none to give, like a node that does not answer. */
  private CompletableFuture<List<JsonNode>> ask(Node node) {
    HttpRequest request =
        HttpRequest.newBuilder(node.uri("/actuator/health/readiness")).timeout(PATIENCE).build();
    return http.sendAsync(request, BodyHandlers.ofByteArray())
        .thenApply(answer -> read(answer.body()).findValues("problems"))
        .exceptionally(noAnswer -> List.of());
  }

  private static JsonNode read(byte[] json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
