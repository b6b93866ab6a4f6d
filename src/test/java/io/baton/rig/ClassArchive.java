package io.baton.rig;

import io.baton.demo.Broker;
import io.baton.demo.Child;
import io.baton.demo.Environment;
import io.baton.demo.Loopback;
import io.baton.demo.NodeProcess;
import io.baton.demo.NodeProcess.Launch;
import io.baton.demo.Producer;
import io.baton.demo.Recorder;
import io.baton.demo.Scope;
import io.baton.demo.Sent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Archives the classes that nodes load at work, so that later nodes need not read and verify them
 * again. Two nodes show which those are: one under {@code claim} on PostgreSQL, and one under
 * {@code pinned} on its own H2.
 */
final class ClassArchive {
  private final Broker broker = Rig.sharedBroker();
  private final Scope scope;
  private final Path jar;
  private final Recorder handler;

  private record Trainee(NodeProcess node, String topic, Path classList) {}

  private ClassArchive(Scope scope, Path jar) {
    this.scope = scope;
    this.jar = jar;
    handler = scope.open(Recorder::new);
  }

  /** Writes the archive beside an unpacked jar, and returns the JVM options that use it. */
  static List<String> create(Path jar) {
    Path classList = jar.resolveSibling("classes.txt");
    try (Scope scope = Scope.jvm().open(Scope::new)) {
      Files.write(classList, new ClassArchive(scope, jar).train());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String archive = "-XX:SharedArchiveFile=" + jar.resolveSibling("classes.jsa");
    Child.run(
        new ProcessBuilder(
            NodeProcess.JAVA,
            "-Xshare:dump",
            "-XX:SharedClassListFile=" + classList,
            archive,
            "-cp",
            jar.toString()));
    // Without the second option, a JVM that cannot use the archive would only be slower.
    return List.of(archive, "-Xshare:on");
  }

  /** Has both nodes handle a few messages and stop, and returns the lines of their class lists. */
  private Set<String> train() throws IOException {
    List<Trainee> trainees =
        List.of(
            launch("pinned", Map.of()),
            launch("claim", Postgres.shared().createDatabase(scope).settings()));
    Set<String> lines = new LinkedHashSet<>();
    for (Trainee trainee : trainees) {
      trainee.node().awaitReady();
      List<Sent> messages = Sent.orders(3, 1, 3);
      int goal = handler.handled().size() + messages.size();
      scope.open(() -> new Producer(broker, trainee.topic())).publish(messages);
      Rig.await("the training's messages handled").until(() -> handler.handled().size() >= goal);
      trainee.node().process().stop();
      // Some JDKs number the classes, and two lists would clash. Only the classes of a loader
      // other than the JVM's own, which have a "source", need their numbers.
      Files.readAllLines(trainee.classList()).stream()
          .filter(line -> !line.contains(" source: "))
          .forEach(line -> lines.add(line.replaceFirst(" id: \\d+$", "")));
    }
    return lines;
  }

  private Trainee launch(String strategy, Map<String, String> ledger) {
    String id = "training-" + strategy;
    String topic = "test-" + Environment.uniqueSuffix();
    String prefix = "baton.topics." + topic + ".";
    Map<String, String> settings = new HashMap<>(broker.settings());
    settings.putAll(ledger);
    settings.put(prefix + "handler", handler.url());
    settings.put(prefix + "strategy", strategy);
    if (strategy.equals("pinned")) {
      settings.put(prefix + "pinned-ip", Loopback.HOST);
      settings.put("baton.node.ip", Loopback.HOST);
    }
    Path classList = jar.resolveSibling(id + ".txt");
    List<String> options = new ArrayList<>(NodeProcess.QUICK_START);
    options.add("-XX:DumpLoadedClassList=" + classList);
    scope.onClose(() -> broker.deleteTopic(topic, List.of(id)));
    Launch launch =
        new Launch(id, jar, options, Map.of(), settings, scope.folder(id), Rig.sharedLog(id));
    return new Trainee(scope.open(() -> new NodeProcess(launch)), topic, classList);
  }
}
