package io.baton.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Child;
import io.baton.demo.NodeProcess;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The flag {@code --version} prints one line and starts no node. */
@Tag("all")
class VersionIT {
  @TempDir Path folder;

  @Test
  void theJarPrintsItsVersion() throws IOException {
    assertPrintsVersion("-jar", Rig.JAR.toString());
  }

  @Test
  void theUnpackedJarPrintsItsVersion() throws IOException {
    Child.run(
        new ProcessBuilder(
                NodeProcess.JAVA, "-Djarmode=tools", "-jar", Rig.JAR.toString(), "extract")
            .directory(folder.toFile()));

    assertPrintsVersion("-jar", "baton/baton.jar");
  }

  @Test
  void theUnzippedJarPrintsItsVersion() throws IOException {
    String jarTool = Path.of(NodeProcess.JAVA).resolveSibling("jar").toString();
    Child.run(new ProcessBuilder(jarTool, "xf", Rig.JAR.toString()).directory(folder.toFile()));

    assertPrintsVersion(
        "--class-path=.", "org.springframework.boot.loader.launch.PropertiesLauncher");
  }

  private void assertPrintsVersion(String option, String target) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(NodeProcess.JAVA, option, target, "--version")
            .directory(folder.toFile());
    // The JVM would print a line about each of these variables.
    command.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPTIONS"));
    try (JarFile built = new JarFile(Rig.JAR.toFile());
        Child java = new Child("Baton", command, folder.resolve("output"))) {
      String version = built.getManifest().getMainAttributes().getValue("Implementation-Version");

      assertThat(java.awaitExit()).isZero();
      assertThat(java.log().lines()).containsExactly("Baton " + version);
    }
  }
}
