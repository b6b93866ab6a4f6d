package io.baton.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.rig.Eventually;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The image's entry point, with a script in place of Java that prints its arguments. */
@DisabledOnOs(OS.WINDOWS)
class StartScriptTest {
  @TempDir Path temporary;
  private Path folder;

  @BeforeEach
  void install() throws IOException {
    folder = Files.createDirectory(temporary.toRealPath().resolve("with space"));
    Files.copy(
        Path.of("deploy/start.sh"), folder.resolve("start.sh"), StandardCopyOption.COPY_ATTRIBUTES);
    Path java = Files.writeString(folder.resolve("java"), "#!/bin/sh\nprintf '%s\\n' $$ \"$@\"\n");
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void runsTheUnpackedJarWithItsArchiveAndTheArguments() throws Exception {
    assertThat(start(Map.of(), "check", "--a=b c"))
        .containsExactly(archive(), "-jar", folder + "/unpacked/baton.jar", "check", "--a=b c");
  }

  @Test
  void passesEachWordOfJavaOptsAsItIs() throws Exception {
    assertThat(start(Map.of("JAVA_OPTS", " -Xmx1g\n\t-Da=$HOME  * ")))
        .containsExactly(
            archive(), "-Xmx1g", "-Da=$HOME", "*", "-jar", folder + "/unpacked/baton.jar");
  }

  @ParameterizedTest
  @CsvSource({
    "LOADER_PATH, lib",
    "JAVA_OPTS, -Dloader.path=lib",
    "JDK_JAVA_OPTIONS, -Dloader.path=lib",
    "JAVA_TOOL_OPTIONS, -Dloader.path=lib"
  })
  void runsThePackedJarForALoaderPath(String variable, String value) throws Exception {
    List<String> line = start(Map.of(variable, value), "check");

    assertThat(line).endsWith("-jar", folder + "/baton.jar", "check").doesNotContain(archive());
    assertThat(line.contains(value)).isEqualTo(variable.equals("JAVA_OPTS"));
  }

  private String archive() {
    return "-XX:SharedArchiveFile=" + folder + "/unpacked/classes.jsa";
  }

  private List<String> start(Map<String, String> variables, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(folder.resolve("start.sh").toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder script =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    script.environment().clear();
    script.environment().put("PATH", folder + File.pathSeparator + System.getenv("PATH"));
    script.environment().putAll(variables);
    Process process = script.start();
    Eventually.await().until(() -> !process.isAlive());
    List<String> lines = process.inputReader(UTF_8).lines().toList();

    assertThat(lines.get(0))
        .as("Java replaces the script, and so gets its SIGTERM")
        .isEqualTo(Long.toString(process.pid()));
    return lines.subList(1, lines.size());
  }
}
