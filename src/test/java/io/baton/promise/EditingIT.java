package io.baton.promise;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Child;
import io.baton.demo.Database;
import io.baton.demo.NodeProcess;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.Traffic;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shipped jar as its user extends it: a Java bean, {@code check}, and saved routes. */
@Tag("all")
class EditingIT {
  /** Sets two headers in two routes, so that a call through halves of two versions would show. */
  private static final String ROUTES =
      """
      - route:
          from:
            uri: direct:versioned
            steps:
              - setHeader: { name: first, constant: VERSION }
              - to: direct:post
      - route:
          from:
            uri: direct:post
            steps:
              - setHeader: { name: second, constant: VERSION }
              - to: "{{service.url}}"
      """;

  @RegisterExtension final Rig rig = new Rig();
  private Path folder;

  @Test
  void aUserAddsABeanChecksAndEditsRoutesUnderTraffic() throws IOException {
    folder = Files.createDirectories(rig.folder("solo").resolve("routes")).getParent();
    String beanTopic = rig.newTopic();
    List<String> commands = commandsOfTheDocs();
    Path example = Path.of("routes/examples/OrderHandler.java");
    Files.copy(example, folder.resolve(example.getFileName()));
    Files.createSymbolicLink(folder.resolve("baton.jar"), Rig.JAR);
    Child build = shell("build", commands.get(0).replace(".orders.", "." + beanTopic + "."));
    Database ledger = rig.h2Server();
    ledger.execute(find("(?s)CREATE TABLE.*?TEXT\\)", Files.readString(example)).replace("*", ""));
    NodePlan plan = rig.nodes().ledger(ledger).asShipped();
    checkFailsOnBrokenSettings();
    assertThat(build.awaitExit()).as(build.log()).isZero();
    assertThat(build.log()).contains("OK: 1 topic and 0 route files").doesNotContain("WARN");
    assertThat(folder.resolve("data")).doesNotExist();

    save(ROUTES.replace("VERSION", "v0"));
    TestTopic slow = TestTopic.add(rig, plan);
    NodeProcess.QUICK_START.forEach(plan::jvmOption);
    Node node =
        plan.jvmOption(find("-Dloader\\S+", commands.get(1)))
            .set("baton.reload", true)
            .set("service.url", rig.recorder().url())
            .topic("handler", "direct:versioned")
            .start("solo");
    rig.newProducer(beanTopic).publish(Sent.withDuplicates(Sent.orders(3, 1, 4), 2));
    Rig.await("the bean's rows")
        .until(() -> ledger.number("SELECT count(*) FROM order_steps") == 12);
    assertThat(
            ledger.number(
                "SELECT count(*) FROM order_steps WHERE msg_id = CONCAT(batch_no, '-', batch_position)"))
        .isEqualTo(12);

    try (Traffic traffic = Traffic.start(rig, 10, Duration.ofMillis(50))) {
      saveAndAwait("v1");
      save(ROUTES.replace("{{service.url}}", "nowhere:x"));
      Rig.await("the refusal").until(() -> node.log().contains("orders.yaml, line 12"));
      reloadGetsPastCallsThatAreAlwaysSlow(slow);
    }
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(rig.recorder().calls())
        .allMatch(
            call -> call.attempt() == 1 && call.header("first").equals(call.header("second")));
    assertThat(node.log()).containsOnlyOnce("The old routes stay").doesNotContain("\tat ");
  }

  private void checkFailsOnBrokenSettings() throws IOException {
    Files.writeString(folder.resolve("broken.yaml"), "baton:\n  lease: a: b\n");
    Child check = shell("check", "java -jar baton.jar check --spring.config.location=broken.yaml");
    assertThat(check.awaitExit()).isOne();
    assertThat(check.log()).contains("broken.yaml is broken at line 2").doesNotContain("\tat ");
  }

  /** The other topic is never without a call, unless the reload holds it back. */
  private void reloadGetsPastCallsThatAreAlwaysSlow(TestTopic slow) throws IOException {
    CountDownLatch reloaded = new CountDownLatch(1);
    slow.recorder()
        .behave(
            call -> {
              reloaded.await(500 + Math.floorMod(call.msgId().hashCode() * 137, 500), MILLISECONDS);
              return 200;
            });
    slow.producer().publish(Sent.orders(8, 1, 100));
    Rig.await("slow calls").until(() -> slow.recorder().handledIds() > 0);
    saveAndAwait("v2");
    assertThat(slow.recorder().handledIds()).as("handled before the reload").isLessThan(400);
    reloaded.countDown();
    assertThat(slow.awaitVerdict()).matches(Verdict::isClean);
    assertThat(slow.recorder().calls()).extracting(Call::attempt).containsOnly(1);
  }

  private void saveAndAwait(String version) throws IOException {
    save(ROUTES.replace("VERSION", version));
    Rig.await("a call through " + version)
        .until(
            () -> rig.recorder().calls().stream().anyMatch(c -> version.equals(c.header("first"))));
  }

  private void save(String routes) throws IOException {
    Path draft = Files.writeString(folder.resolve("routes/.draft"), routes);
    Files.move(draft, folder.resolve("routes/orders.yaml"), ATOMIC_MOVE);
  }

  private Child shell(String name, String script) {
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
    var variables = shell.environment();
    variables.keySet().removeIf(variable -> variable.matches("(BATON|SPRING|SERVER)_.*"));
    variables.put("JDK_JAVA_OPTIONS", String.join(" ", NodeProcess.QUICK_START));
    variables.put(
        "PATH", Path.of(NodeProcess.JAVA).getParent() + File.pathSeparator + variables.get("PATH"));
    return rig.scope().open(() -> new Child(name, shell, rig.logs().resolve(name + ".log")));
  }

  private static List<String> commandsOfTheDocs() throws IOException {
    String section = find("(?s)## A Java bean.*", Files.readString(Path.of("docs/handlers.md")));
    return Pattern.compile("(?s)```sh\n(.*?)```")
        .matcher(section)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private static String find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().findFirst().orElseThrow().group();
  }
}
