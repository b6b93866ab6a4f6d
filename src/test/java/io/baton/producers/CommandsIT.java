package io.baton.producers;

import static io.baton.producers.Flow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Child;
import io.baton.demo.Loopback;
import io.baton.demo.NodeProcess;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the jar says about a producer's message or a mistaken key, with no server to ask. */
@Tag("all")
class CommandsIT {
  @TempDir Path folder;

  @Test
  void explainPrintsALineForEachElement() throws IOException {
    Files.writeString(
        folder.resolve("events.json"), json("[{'id':'a1'},{'probe':1},{'id':true},{'n':4}]"));

    List<String> lines =
        run(
            1,
            "explain",
            "orders",
            "events.json",
            "--header=delivery=d",
            "--routing-key=order.7.paid",
            "--baton.topics.orders.split=json:",
            "--baton.topics.orders.filter=${body} !contains 'probe'",
            "--baton.topics.orders.msg-id=json:/id | header:delivery",
            "--baton.topics.orders.batch-no=routing-key:2");

    assertThat(lines)
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo(json("batchNo='7' msgID='a1'")),
            line -> assertThat(line).startsWith("Filtered: "),
            line -> assertThat(line).startsWith("Refused: ").contains("msgID"),
            line -> assertThat(line).isEqualTo(json("batchNo='7' msgID='d#3'")));
  }

  @Test
  void explainRunsTheHooks() throws IOException {
    Files.writeString(folder.resolve("order.json"), "{}");
    Files.copy(
        Path.of("routes/examples/hooks.yaml"),
        Files.createDirectory(folder.resolve("routes")).resolve("hooks.yaml"));

    List<String> lines =
        run(
            0,
            "explain",
            "orders",
            "order.json",
            "--header=batchNo=ab-7",
            "--property=message_id=m1",
            "--baton.topics.orders.hooks.before-identify=direct:orders-ids");

    assertThat(lines).containsExactly(json("batchNo='AB-7' msgID='m1'"));
  }

  @Test
  void twoPlacesWithACommaBetweenThemStopTheStart() {
    List<String> lines = run(1, "--baton.topics.orders.batch-no=json:/tenant,json:/orderNo");

    assertThat(String.join("\n", lines))
        .contains("baton.topics.orders.batch-no", " + ")
        .doesNotContain("\tat ");
  }

  /** The ports are free ones, so that a run which did look for a broker would find none. */
  private List<String> run(int status, String... arguments) {
    List<String> line = new ArrayList<>(List.of(NodeProcess.JAVA));
    line.addAll(NodeProcess.QUICK_START);
    line.addAll(List.of("-jar", Rig.JAR.toString()));
    line.addAll(List.of(arguments));
    line.add("--spring.rabbitmq.port=" + Loopback.freePort());
    line.add("--server.port=" + Loopback.freePort());
    ProcessBuilder command = new ProcessBuilder(line).directory(folder.toFile());
    // The JVM would print a line about its own variables, and the others are settings.
    command
        .environment()
        .keySet()
        .removeIf(name -> name.matches(".*JAVA.*_OPTIONS|(BATON|SPRING|SERVER)_.*"));
    try (Child java = new Child("Baton", command, folder.resolve("output"))) {
      assertThat(java.awaitExit()).as(java.log()).isEqualTo(status);
      assertThat(folder.resolve("data")).doesNotExist();
      return java.log().lines().toList();
    }
  }
}
