package io.baton.rig;

import io.baton.demo.Child;
import io.baton.demo.NodeProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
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

  /** A jar in {@code folder} that runs this class with today's build and its libraries. */
  static Path application(Class<?> main, Path folder) {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, main.getName());
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, path().toUri().toString());
    String entry = main.getName().replace('.', '/') + ".class";
    Path jar = folder.resolve("application.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream in = main.getClassLoader().getResourceAsStream(entry)) {
      out.putNextEntry(new JarEntry(entry));
      in.transferTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return jar;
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
