package io.baton.boot;

import static org.springframework.util.FileSystemUtils.copyRecursively;

import io.baton.demo.Child;
import io.baton.demo.NodeProcess;
import io.baton.demo.Scope;
import io.baton.rig.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A Maven project, built outside the checkout against the library in the local repository. */
record UserProject(Path folder) {
  /** It leaves alone the version that you may have installed. */
  private static final String VERSION = "0-tested";

  /** {@code -Drig.java} names another JVM than the test's. */
  private static final String JAVA = System.getProperty("rig.java", NodeProcess.JAVA);

  private static boolean installed;

  static UserProject build(String source, String... arguments) {
    install();
    Path folder = Scope.jvm().folder("project");
    try {
      copyRecursively(Path.of(source), folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> command = new ArrayList<>(List.of("mvn", "-B", "-Dlibrary.version=" + VERSION));
    command.addAll(List.of(arguments));
    Child.run(quick(new ProcessBuilder(command).directory(folder.toFile())));
    return new UserProject(folder);
  }

  private static synchronized void install() {
    if (!installed) {
      Child.run(
          quick(
              new ProcessBuilder(
                  "mvn",
                  "-B",
                  "install:install-file",
                  "-Dfile=target/baton.jar.original",
                  "-DpomFile=pom.xml",
                  "-Dpackaging=jar",
                  "-Dextension=jar",
                  "-Dversion=" + VERSION)));
      installed = true;
    }
  }

  private static ProcessBuilder quick(ProcessBuilder maven) {
    maven.environment().merge("MAVEN_OPTS", "-XX:TieredStopAtLevel=1", (a, b) -> a + " " + b);
    return maven;
  }

  /** Starts Java in the project's folder, and does not wait. */
  Child run(Rig rig, String name, Map<String, String> settings, String... program) {
    List<String> line = new ArrayList<>(List.of(JAVA));
    line.addAll(NodeProcess.QUICK_START);
    line.addAll(List.of(program));
    ProcessBuilder command = NodeProcess.command(folder, line, settings);
    return rig.scope().open(() -> new Child(name, command, rig.logs().resolve(name + ".log")));
  }
}
