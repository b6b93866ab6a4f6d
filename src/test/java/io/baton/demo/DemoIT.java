package io.baton.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Rig;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The demo as the launcher runs it. SIGTERM stands in for Ctrl-C, which a CI job may ignore. */
@Tag("all")
class DemoIT {
  @RegisterExtension final Rig rig = new Rig();

  private Path temporary;
  private Child demo;

  @BeforeEach
  void startDemo() {
    temporary = rig.scope().folder("demo-test");
    ProcessBuilder command =
        new ProcessBuilder(
            NodeProcess.JAVA,
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + temporary,
            "-Dloader.main=" + Demo.class.getName(),
            "-Dloader.path=target/demo-classes",
            "-jar",
            Rig.JAR.toString(),
            "--keep");
    demo = rig.scope().open(() -> new Child("The demo", command, rig.logs().resolve("demo.log")));
  }

  @Test
  void survivesAKillAndSaysWhereToExploreAndLeavesNothing() {
    List<ProcessHandle> started = processesOnceItSays("Ctrl-C stops it all");

    assertThat(demo.log())
        .contains("PASSED: otherwise 0 lost, 0 repeated, 0 reordered")
        .containsPattern("(  order-\\d+ +\\[[abc]{40}] 40/40 node-.\\R){12}\\RPublished")
        .containsPattern("(?s)kill -9 (node-.).* orders of \\1 went on elsewhere within \\d+ ms")
        .contains("to the exchange orders-", "jconsole");
    assertThat(demo.stop()).as("the verdict as exit status").isZero();
    assertEnded(started);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  @Tag("long")
  void leavesNothingWhenInterruptedHalfWay() {
    List<ProcessHandle> started = processesOnceItSays("Starting three nodes");

    assertThat(demo.stop()).as("no verdict, so no success").isNotZero();
    assertEnded(started);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  @Tag("long")
  void leavesNoProcessEvenWhenKilled() {
    List<ProcessHandle> started = processesOnceItSays("Starting three nodes");

    demo.signal("KILL");

    assertEnded(started);
  }

  private List<ProcessHandle> processesOnceItSays(String words) {
    demo.await("saying: " + words, () -> demo.log().contains(words));
    List<ProcessHandle> all = ProcessHandle.of(demo.pid()).orElseThrow().descendants().toList();
    assertThat(all).hasSizeGreaterThanOrEqualTo(3);
    return all;
  }

  /** A dead orphan that nobody has reaped counts as alive, but has no command any more. */
  private static void assertEnded(List<ProcessHandle> processes) {
    Rig.await("every process ended")
        .untilAsserted(
            () -> assertThat(processes).noneMatch(process -> process.info().command().isPresent()));
  }
}
