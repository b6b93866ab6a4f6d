package io.baton.rig;

import io.baton.demo.Child;
import io.baton.demo.NodeProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/**
 * The built jar, unpacked and with its classes archived, since node starts are the suite's cost.
 */
final class QuickJar {
  private static final Path FOLDER = Rig.TARGET.resolve("quick");
  private static final Path JAR = FOLDER.resolve("baton.jar");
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
            "--application-filename",
            JAR.getFileName().toString(),
            "--destination",
            FOLDER.toString()));
    List<String> all = new ArrayList<>(NodeProcess.QUICK_START);
    // The archive costs about three starts, which a run of a few chosen tests would not win back.
    if (System.getProperty("it.test") == null || Boolean.getBoolean("rig.archive")) {
      all.addAll(ClassArchive.create(JAR));
    }
    options = List.copyOf(all);
  }
}
