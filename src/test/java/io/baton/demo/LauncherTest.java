package io.baton.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * How {@code ./baton} chooses its servers, with scripts standing in for Maven and the installers.
 */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
  @TempDir Path folder;

  private final Map<String, String> environment = new HashMap<>();

  private record Result(int status, String output) {}

  @BeforeEach
  void offerEverySource() throws IOException {
    tool("docker", "exit 0");
    tool("apt-get", "echo installing; exit 1");
    tool("sudo", "echo installing; exit 1");
    tool("mvn", "echo mvn \"$@\"");
    tool("id", "echo 1000");
    // The fifth argument is the prefix.
    tool("micromamba", "echo \"$@\"; mkdir -p \"$5/bin\"; cp \"$0\" \"$5/bin/rabbitmq-server\"");
    environment.put("RIG_SOURCES", "docker conda system");
    environment.put("RIG_CACHE", folder.resolve("cache").toString());
    environment.put("RIG_POSTGRES_SERVER", "postgres");
    environment.put("RIG_MARIADB_SERVER", "mariadbd");
    environment.put("RIG_PYTHON", "python");
    environment.put("RIG_CHROMIUM", "chromium");
    environment.put("RIG_SPIN", "spin");
  }

  @Test
  void namedBrokerComesFirst() throws Exception {
    environment.put("RIG_RABBITMQ_URL", "amqp://named");
    assertThat(env().output()).contains("URL=amqp://named").doesNotContain("IMAGE", "conda-forge");
  }

  @Test
  void dockerComesBeforeConda() throws Exception {
    assertThat(env().output()).contains("IMAGE=rabbitmq:4.2").doesNotContain("conda-forge");
  }

  @Test
  void dockerOnAnotherMachineIsPassedOver() throws Exception {
    environment.put("DOCKER_HOST", "ssh://elsewhere");
    assertThat(env().output()).contains("conda-forge").doesNotContain("IMAGE");
  }

  @Test
  void condaInstallsTheChosenVersionOnce() throws Exception {
    tool("docker", "exit 1");
    environment.put("RIG_RABBITMQ_VERSION", "3.13");
    assertThat(env().output()).contains("--override-channels -c conda-forge rabbitmq-server=3.13");
    assertThat(env().output())
        .contains("rabbitmq-3.13/bin/rabbitmq-server")
        .doesNotContain("conda-forge");
  }

  @Test
  void installsNoSystemPackageUnaskedAndSaysWhatIsMissing() throws Exception {
    tool("docker", "exit 1");
    tool("micromamba", "exit 1");
    Result result = env();
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.output()).contains("Install rabbitmq-server").doesNotContain("installing");

    environment.put("CI", "true");
    assertThat(env().output()).contains("installing");
  }

  @Test
  void installsMariaDbWithoutItsService() throws Exception {
    tool("docker", "exit 1");
    tool("apt-get", "echo \"$@\"; exit 1");
    tool("sudo", "exec \"$@\"");
    environment.remove("RIG_MARIADB_SERVER");
    environment.put("CI", "true");
    Result result = env();
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.output())
        .contains("recommends mariadb-server-core mariadb-client-core", "RIG_MARIADB_URL=");
  }

  @Test
  void installsChromiumWhereThereIsNone() throws Exception {
    tool("apt-get", "echo \"$@\"; cp \"$0\" \"${0%/*}/google-chrome\"");
    tool("sudo", "exec \"$@\"");
    environment.remove("RIG_CHROMIUM");
    assertThat(env().output()).contains("Found no Chromium");

    environment.put("CI", "true");
    assertThat(env().output())
        .contains("recommends chromium", "RIG_CHROMIUM=" + folder.resolve("google-chrome"));
  }

  @Test
  void theFirstTierLooksForNoMariaDbPythonOrChromium() throws Exception {
    environment.keySet().removeAll(List.of("RIG_MARIADB_SERVER", "RIG_PYTHON", "RIG_CHROMIUM"));
    assertThat(baton("test")).isEqualTo(new Result(0, "mvn -B verify\n"));
    assertThat(baton("test", "-Dit.test=RestartIT"))
        .isEqualTo(new Result(0, "mvn -B verify -Dit.test=RestartIT\n"));
    assertThat(baton("env").output())
        .contains("RIG_RABBITMQ_IMAGE")
        .doesNotContain("MARIADB", "PYTHON", "CHROMIUM");
  }

  @Test
  void theOtherServersComeWithAllOrWithATestThatNeedsThem() throws Exception {
    assertThat(baton("test", "-q", "--all").output()).isEqualTo("mvn -B verify -q -Pall\n");
    assertThat(baton("test", "-Dit.test=FailoverIT,Console*#any").output()).endsWith(" -Pall\n");

    environment.remove("RIG_CHROMIUM");
    assertThat(baton("test", "--all").output()).contains("Found no Chromium");
  }

  private void tool(String name, String script) throws IOException {
    Path file = Files.writeString(folder.resolve(name), "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private Result env() throws IOException, InterruptedException {
    return baton("env", "--all");
  }

  private Result baton(String... arguments) throws IOException, InterruptedException {
    ProcessBuilder command = new ProcessBuilder("bash", "baton").redirectErrorStream(true);
    command.command().addAll(List.of(arguments));
    command.environment().clear();
    command.environment().put("PATH", folder + ":" + System.getenv("PATH"));
    command.environment().putAll(environment);
    Process launcher = command.start();
    String output = new String(launcher.getInputStream().readAllBytes(), UTF_8);
    return new Result(launcher.waitFor(), output);
  }
}
