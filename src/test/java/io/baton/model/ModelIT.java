package io.baton.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.demo.Child;
import io.baton.demo.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Has spin search the models of docs/model.md, with all their fences and without each. */
@Tag("all")
class ModelIT {
  private static final Path SOURCES = Path.of("src", "test", "model").toAbsolutePath();
  private static final Pattern FENCE = Pattern.compile("(?m)^FENCE\\((\\w+)\\)");
  private static final int DEPTH = 200_000;

  private static final List<String> MODELS =
      List.of("storing", "claiming", "repairing", "leading", "succeeding");

  /** A model without some fences, and the one promise to assert. If that is empty, all are. */
  record Search(String model, String promise, List<String> without) {
    Search(String model, String promise, String... without) {
      this(model, promise, List.of(without));
    }
  }

  private static final List<Search> BREAKING =
      List.of(
          new Search("storing", "noLoss", "ACK_LAST"),
          new Search("storing", "order", "CLOSE_FEED"),
          new Search("storing", "noLoss", "TERM"),
          new Search("storing", "once", "KEY", "TERM_FIRST"),
          new Search("storing", "once", "KEY", "GROUP"),
          new Search("storing", "ownPosition", "REPLAY_LOCK"),
          new Search("storing", "noLoss", "REPLAY_COUNT"),
          new Search("claiming", "oneOwner", "FRESH"),
          new Search("claiming", "oneOwner", "SENT_AT"),
          new Search("claiming", "oneOwner", "ROLL"),
          new Search("claiming", "oneOwner", "WATCH"),
          new Search("claiming", "oneOwner", "BEATS"),
          new Search("claiming", "oneOwner", "EPOCH_LOCK"),
          new Search("claiming", "oneOwner", "OWNER"),
          new Search("claiming", "once", "HEAD_LAST"),
          new Search("claiming", "once", "TALLY"),
          new Search("claiming", "order", "FINISH_FIRST"),
          new Search("claiming", "repeats", "BETWEEN_TURNS"),
          new Search("claiming", "oneOwner", "CANCEL_RELEASE"),
          new Search("repairing", "once", "UNOWNED"),
          new Search("repairing", "newBody", "REPAIR_LOCK"),
          new Search("repairing", "newBody", "EDITED_GROUP"),
          new Search("repairing", "order", "CONSECUTIVE"),
          new Search("repairing", "noLoss", "TALLY"),
          new Search("leading", "noLoss", "ACK_ON_FINISH"),
          new Search("leading", "noLoss", "FORGET"),
          new Search("leading", "once", "RECEIPT_FIRST"),
          new Search("leading", "once", "RESEND"),
          new Search("leading", "repeats", "CONFIRM"),
          new Search("leading", "once", "MARKER"),
          new Search("leading", "once", "YIELD"),
          new Search("succeeding", "oneLeader", "FRESH"),
          new Search("succeeding", "oneLeader", "OWN_FEED"),
          new Search("succeeding", "oneLeader", "MARKER"),
          new Search("succeeding", "oneLeader", "QUIET"),
          new Search("succeeding", "oneLeader", "LISTEN"));

  private static final List<Search> HARMLESS =
      List.of(
          new Search("storing", "", "KEY"),
          new Search("storing", "", "TERM_FIRST", "GROUP"),
          new Search("repairing", "", "HOLD"));

  @TempDir static Path folder;

  @BeforeAll
  static void compileVerifiers() throws IOException {
    String spin = Environment.require("RIG_SPIN");
    for (String model : MODELS) {
      // By its bare name, since spin gives that to a shell.
      Path home = Files.createDirectory(folder.resolve(model));
      for (String file : List.of("common.pml", model + ".pml")) {
        Files.copy(SOURCES.resolve(file), home.resolve(file));
      }
      run(model, new ProcessBuilder(spin, "-a", model + ".pml"));
      run(
          model,
          new ProcessBuilder("cc", "-O1", "-w", "-DSAFETY", "-DMEMLIM=2000", "-o", "pan", "pan.c"));
    }
  }

  @ParameterizedTest
  @FieldSource("MODELS")
  void keepsItsPromisesInEveryState(String model) throws IOException {
    assertHolds(search(new Search(model, ""), DEPTH));
  }

  @ParameterizedTest
  @FieldSource("MODELS")
  void reachesItsGoodEnd(String model) throws IOException {
    assertBreaks(new Search(model, "neverEnds"));
  }

  @ParameterizedTest
  @FieldSource("BREAKING")
  void breaksItsPromiseWithoutTheFence(Search search) throws IOException {
    assertBreaks(search);
  }

  @ParameterizedTest
  @FieldSource("HARMLESS")
  void keepsItsPromisesWithoutARedundantFence(Search search) throws IOException {
    assertHolds(search(search, DEPTH));
  }

  /** The limit in docs/model.md. */
  @Test
  void returningLeaderCanLeaveAGapInARepeatedTurn() throws IOException {
    assertBreaks(new Search("leading", "noGap"));
  }

  @ParameterizedTest
  @FieldSource("MODELS")
  void everyFenceIsTakenOut(String model) throws IOException {
    Set<String> takenOut = new HashSet<>();
    Stream.concat(BREAKING.stream(), HARMLESS.stream())
        .filter(search -> search.model().equals(model))
        .forEach(search -> takenOut.addAll(search.without()));
    String source = Files.readString(SOURCES.resolve(model + ".pml"));
    assertThat(FENCE.matcher(source).results().map(fence -> fence.group(1)))
        .containsExactlyInAnyOrderElementsOf(takenOut);
  }

  @Test
  void searchThatIsCutShortProvesNothing() throws IOException {
    String report = search(new Search("succeeding", ""), 10);
    assertThat(report).contains("errors: 0");
    assertThatThrownBy(() -> assertHolds(report)).isInstanceOf(AssertionError.class);
  }

  /** The verifier reports no error for a search that ran out of depth or memory. */
  private static void assertHolds(String report) {
    assertThat(report)
        .contains("Full statespace search", "errors: 0")
        .containsPattern("assertion violations\\s+\\+")
        .doesNotContain("too small", "not completed", "MEMLIM", "out of memory");
  }

  private static void assertBreaks(Search search) throws IOException {
    assertThat(search(search, DEPTH))
        .containsPattern("assertion violated[ (]+!\\(" + search.promise() + "\\)");
  }

  private static String search(Search search, int depth) throws IOException {
    Path verifier = folder.resolve(search.model()).resolve("pan");
    ProcessBuilder command = new ProcessBuilder(verifier.toString(), "-n", "-w21", "-m" + depth);
    command.environment().keySet().removeIf(name -> name.matches("ONLY|WITHOUT_.*"));
    search.without().forEach(fence -> command.environment().put("WITHOUT_" + fence, "1"));
    if (!search.promise().isEmpty()) {
      command.environment().put("ONLY", search.promise());
    }
    return run(search.model(), command);
  }

  private static String run(String model, ProcessBuilder command) throws IOException {
    Path home = folder.resolve(model);
    Path log = Files.createTempFile(home, "output", ".log");
    try (Child child = new Child(command.command().get(0), command.directory(home.toFile()), log)) {
      int status = child.awaitExit();
      assertThat(status).as(child.tail()).isZero();
      return child.log();
    }
  }
}
