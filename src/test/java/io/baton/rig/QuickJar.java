package io.baton.rig;

import io.baton.demo.Broker;
import io.baton.demo.Child;
import io.baton.demo.Environment;
import io.baton.demo.NodeProcess;
import io.baton.demo.NodeProcess.Launch;
import io.baton.demo.Scope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/**
 * The built jar, unpacked and with its classes archived, since node starts are the suite's cost.
 */
final class QuickJar {
  private static final Path FOLDER = Rig.JAR.resolveSibling("quick");
  private static final Path JAR = FOLDER.resolve("baton.jar");
  private static final Path ARCHIVE = FOLDER.resolve("classes.jsa");
  private static List<String> options;

  private QuickJar() {}

  static Path path() {
    prepare();
    return JAR;
  }

  static List<String> jvmOptions() {
    prepare();
    return options;
  }

  private static synchronized void prepare() {
    if (options != null) {
      return;
    }
    FileSystemUtils.deleteRecursively(FOLDER.toFile());
    Child.run(
        new ProcessBuilder(
            NodeProcess.JAVA,
            "-Djarmode=tools",
            "-jar",
            Rig.JAR.toString(),
            "extract",
            "--destination",
            FOLDER.toString()));
    // The archive costs about two starts, which a run of a few chosen tests would not win back.
    if (System.getProperty("it.test") == null || Boolean.getBoolean("rig.archive")) {
      archiveClasses();
      options = quickStartWith("-XX:SharedArchiveFile=" + ARCHIVE);
    } else {
      options = NodeProcess.QUICK_START;
    }
  }

  /** Starts and stops one node, which writes out the classes that it loaded. */
  private static void archiveClasses() {
    Broker broker = Rig.sharedBroker();
    String topic = "test-" + Environment.uniqueSuffix();
    Map<String, String> settings = new HashMap<>(broker.settings());
    settings.put("baton.topics." + topic + ".handler", "log:training");
    try (Scope scope = Scope.jvm().open(Scope::new)) {
      scope.onClose(() -> broker.deleteTopic(topic, List.of("training")));
      Launch launch =
          new Launch(
              "training",
              JAR,
              quickStartWith("-XX:ArchiveClassesAtExit=" + ARCHIVE),
              settings,
              scope.folder("training"),
              Rig.sharedLog("training"));
      scope.open(() -> new NodeProcess(launch)).awaitReady().process().stop();
    }
  }

  private static List<String> quickStartWith(String option) {
    List<String> all = new ArrayList<>(NodeProcess.QUICK_START);
    all.add(option);
    return List.copyOf(all);
  }
}
