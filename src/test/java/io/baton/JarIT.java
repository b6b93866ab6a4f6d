package io.baton;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Rig;
import java.io.IOException;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** What the shipped jar holds. */
class JarIT {
  private static final String CLASSES = "BOOT-INF/classes/";

  @Test
  void theManifestAndTheApiDescriptionGiveTheProjectsVersion() throws IOException {
    String version = System.getProperty("project.version");
    try (JarFile jar = new JarFile(Rig.JAR.toFile())) {
      assertThat(jar.getManifest().getMainAttributes().getValue("Implementation-Version"))
          .isNotNull()
          .isEqualTo(version);
      assertThat(jar.getInputStream(jar.getEntry(CLASSES + "baton/static/openapi.yaml")))
          .asString(UTF_8)
          .contains("\n  version: " + version + "\n");
    }
  }

  @Test
  void theDemoIsNotShipped() throws IOException {
    try (JarFile jar = new JarFile(Rig.JAR.toFile())) {
      assertThat(jar.stream().map(JarEntry::getName))
          .contains(CLASSES + "io/baton/Baton.class")
          .noneMatch(name -> name.contains("io/baton/demo/") && name.endsWith(".class"));
    }
  }
}
