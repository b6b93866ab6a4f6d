package io.baton.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.promise.Api;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A source queue's backlog arrives whole and in order, though the node that reads it is killed. */
@Tag("all")
@Tag("long")
class SourceBacklogIT {
  private static final int BATCHES = 200;
  private static final int STEPS = 500;
  private static final int KILLS = 2;

  /** A reader is killed once it has taken this many, which is well over what it can hold. */
  private static final int SHARE = 10_000;

  private static final Pattern TOOK = Pattern.compile("Took (\\S+)-(\\d+)\\.");

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void survivesItsReaders() throws IOException {
    Database ledger = rig.postgres();
    // All nodes append to one file, which so has the calls in the order in which they were made.
    Path calls = rig.scope().folder("calls").resolve("calls.log");
    NodePlan plan =
        rig.nodes()
            .ledger(ledger)
            .set("baton.routes", Path.of("src/test/resources/source").toAbsolutePath())
            .set("logging.file.name", calls)
            .set("logging.pattern.file", "%m%n")
            .set("logging.logback.rollingpolicy.max-file-size", "1GB")
            .set("logging.logback.rollingpolicy.file-name-pattern", calls + ".%d{yyyy-MM}.%i");
    List<Source> sources =
        List.of(Source.add(rig, plan, Source.CLASSIC), Source.add(rig, plan, Source.QUORUM));
    sources.forEach(source -> plan.set(source.topic().setting("handler"), "direct:cheap"));
    sources.parallelStream().forEach(SourceBacklogIT::fill);
    List<Node> nodes = new ArrayList<>(plan.startAll("a", "b"));

    for (int kill = 1; kill <= KILLS; kill++) {
      for (Node reader : killReaders(sources, nodes)) {
        nodes.remove(reader);
        if (kill < KILLS || nodes.isEmpty()) {
          nodes.add(plan.launch(reader.id()));
        }
      }
    }

    nodes.forEach(Node::awaitReady);
    sources.forEach(source -> awaitDrained(new Api(nodes.get(0), source.topic().name())));
    nodes.forEach(Node::stop);
    assertWholeAndInOrder(Files.readString(calls), sources.size() * BATCHES);
    sources.forEach(Source::assertEmptyAndUnchanged);
  }

  private static void fill(Source source) {
    List<Sent> messages = new ArrayList<>();
    for (int step = 1; step <= STEPS; step++) {
      for (int batch = 1; batch <= BATCHES; batch++) {
        messages.add(Sent.step(source.arguments().get("x-queue-type") + "-" + batch, step));
      }
    }
    source.topic().producer().publish(messages);
  }

  /** Kills whoever reads the queues, in mid-stream. That is one node, or one for each queue. */
  private static List<Node> killReaders(List<Source> sources, List<Node> nodes) {
    Map<Source, Long> before = new HashMap<>();
    sources.forEach(source -> before.put(source, source.ready()));
    Rig.await("every queue being read")
        .pollInterval(Duration.ofMillis(200))
        .until(() -> sources.stream().allMatch(one -> one.ready() < before.get(one) - SHARE));
    List<Node> readers =
        nodes.stream().filter(node -> sources.stream().anyMatch(one -> reads(node, one))).toList();
    assertThat(readers).as("the nodes that read").isNotEmpty();
    readers.forEach(Node::kill);
    for (Source source : sources) {
      source.awaitConsumers(0);
      long left = source.ready();
      System.out.printf("Killed the reader of %s with %d left%n", source.arguments(), left);
      assertThat(left).as("the messages left at the kill").isPositive();
    }
    return readers;
  }

  private static boolean reads(Node node, Source source) {
    return node.log()
        .lines()
        .anyMatch(line -> line.contains("Reading ") && line.contains(source.queue()));
  }

  private static void awaitDrained(Api api) {
    for (long handled = 0; handled < BATCHES * STEPS; ) { // The deadline is for a stall.
      long was = handled;
      handled =
          Rig.await("more than " + was + " handled")
              .pollInterval(Duration.ofMillis(500))
              .until(() -> api.count("handled"), now -> now > was);
    }
  }

  /** Each call is its batch's next step, or else repeats the last one, as it may after a kill. */
  private static void assertWholeAndInOrder(String calls, int batches) {
    Map<String, Integer> last = new HashMap<>();
    Map<String, Integer> repeats = new HashMap<>();
    for (MatchResult call : TOOK.matcher(calls).results().toList()) {
      String batch = call.group(1);
      int step = Integer.parseInt(call.group(2));
      int previous = last.getOrDefault(batch, 0);
      if (step == previous) {
        repeats.merge(batch, 1, Integer::sum);
      } else if (step != previous + 1) {
        throw new AssertionError("In " + batch + ", step " + step + " followed step " + previous);
      }
      last.put(batch, step);
    }
    assertThat(last).hasSize(batches);
    assertThat(last.values()).as("the last steps").containsOnly(STEPS);
    assertThat(repeats.values()).as("the repeats in a batch").allMatch(count -> count <= KILLS);
  }
}
