package io.baton.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.Baton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The command {@code check}, on a whole node. */
@ExtendWith(OutputCaptureExtension.class)
class CheckTest {
  private static final String ROUTE =
      """
      - route:
          from:
            uri: direct:orders
            steps:
              - to: log:orders
      """;

  @TempDir Path folder;

  @Test
  void passesWithoutTouchingAServerAPortOrAFile() throws IOException {
    write("a.yaml", ROUTE.replace("log:orders", "spring-rabbitmq:x?autoDeclareProducer=true"));
    write("b.yaml", ROUTE.replace("direct:orders", "spring-rabbitmq:x?queues=mine"));
    write("c.yaml", ROUTE.replace("direct:orders", "file:" + folder.resolve("inbox")));
    Files.copy(Path.of("routes/examples/ingress.yaml"), folder.resolve("ingress.yaml"));
    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String summary =
          check(
              "--server.port=" + server.getLocalPort(),
              "--spring.rabbitmq.host=127.0.0.1",
              "--spring.rabbitmq.port=" + server.getLocalPort(),
              "--spring.datasource.url=jdbc:h2:" + folder.resolve("data/baton"),
              "--spring.flyway.enabled=true",
              "--baton.topics.orders=",
              "--baton.topics.events.handler=log:events");

      assertThat(summary).isEqualTo("OK: 2 topics and 4 route files in " + folder + ".");
      server.setSoTimeout(1);
      assertThatThrownBy(server::accept).isInstanceOf(SocketTimeoutException.class);
      assertThat(folder.resolve("data")).doesNotExist();
      assertThat(folder.resolve("inbox")).doesNotExist();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'lease: 1s', baton.lease is set in FILE, line 3",
    "'leese: 5s', baton.leese is set in FILE, line 3",
    "'lease: a: b', FILE is broken, line 3",
    "'lease: soon', FILE, 3:10",
    "'topics.a.handler: bean:nobody', 'handler is set in FILE, line 3', nobody"
  })
  void namesTheFileAndLineOfASetting(String entry, String what, String more, CapturedOutput output)
      throws IOException {
    Path file = write(".settings.yaml", "baton:\n  retention: 1d\n  " + entry + "\n");
    assertThat(report(output, "--spring.config.additional-location=" + file))
        .contains(what.replace("FILE", file.toString()), more);
  }

  @Test
  void namesTheLineInAReplacedTemplate(CapturedOutput output) throws IOException {
    String ingress = Files.readString(Path.of("routes/ingress.yaml"));
    write("mine.yaml", ingress.replace("ref: batonStore", "ref: batonStor"));
    long line = ingress.substring(0, ingress.indexOf("- process:")).lines().count();
    assertThat(report(output, "--baton.topics.orders.handler=log:orders"))
        .contains("mine.yaml, line " + line + ")", "topic orders", "batonStor");
  }

  @Test
  void warnsOfWorkThatCanBeLostAndStillPasses(CapturedOutput output) throws IOException {
    write("a.yaml", ROUTE.replace("to: log:orders", "to: seda:later"));
    String delivery = Files.readString(Path.of("routes/delivery.yaml"));
    write("b.yaml", delivery + "          - to: mock:copy\n");

    assertThat(check("--baton.topics.orders=")).startsWith("OK");
    assertThat(output.getAll().lines().filter(line -> line.contains("lost work as handled")))
        .satisfiesExactly(
            line -> assertThat(line).contains("b.yaml, line " + (delivery.lines().count() + 1)),
            line -> assertThat(line).contains("a.yaml, line 5", "waitForTaskToComplete=Always"));
  }

  @Test
  void refusesTwoRoutesFromOneEndpoint(CapturedOutput output) throws IOException {
    write("a.yaml", ROUTE);
    write("b.yaml", "\n" + ROUTE);
    assertThat(report(output)).contains("Two routes consume", "a.yaml, line 1", "b.yaml, line 2");
  }

  @Test
  void refusesAnOpenAddressWithoutAToken(CapturedOutput output) {
    assertThat(report(output, "--server.address=0.0.0.0")).contains("baton.api.token is not set");
  }

  @Test
  void refusesAnOpenManagementAddressWithoutAToken(CapturedOutput output) throws IOException {
    Path file = write(".settings.yaml", "management.server:\n  port: 9090\n  address: 0.0.0.0\n");
    String location = "--spring.config.additional-location=" + file;

    assertThat(report(output, location))
        .contains(
            "baton.api.token is not set",
            "management.server.address is set in " + file + ", line 3");
    assertThat(check(location, "--baton.api.token=s3cret")).startsWith("OK");
  }

  @Test
  void knowsOneCommand() {
    assertThat(new CommandLine(Baton.class).command("--baton.lease=5s", "check"))
        .isInstanceOf(CheckCommand.class);
    assertThat(new CommandLine(Baton.class).command("--baton.lease=5s")).isNull();
    assertThatThrownBy(() -> new CommandLine(Baton.class).command("chekc"))
        .hasMessageContainingAll("'chekc' is not a command", "baton.jar check");
    assertThatThrownBy(() -> new CommandLine(Baton.class).command("--baton.api.token", "hunter2"))
        .hasMessageContaining("--baton.api.token=VALUE")
        .hasMessageNotContaining("hunter2");
  }

  private String report(CapturedOutput output, String... flags) {
    assertThatRuntimeException().isThrownBy(() -> check(flags));
    assertThat(output.getAll()).doesNotContain("\tat ");
    return output.getAll();
  }

  @Test
  void aFilterThatIsNoPredicateAndAHookWithoutARouteAreRefused(CapturedOutput output) {
    String handler = "--baton.topics.a.handler=log:a";
    assertThatRuntimeException()
        .isThrownBy(() -> check(handler, "--baton.topics.a.filter=${header.kind} = 'paid'"));
    assertThatRuntimeException()
        .isThrownBy(() -> check(handler, "--baton.topics.a.hooks.before-store=direct:none"));
    assertThat(output.getAll())
        .contains(
            "baton.topics.a.filter is no predicate",
            "direct:none, names no route",
            "baton.topics.a.hooks.before-store");
  }

  private String check(String... flags) {
    SettingsFile.use();
    return new CheckCommand(Baton.class)
        .answer(
            Stream.concat(Stream.of("--baton.routes=" + folder), Stream.of(flags))
                .toArray(String[]::new))
        .text();
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
