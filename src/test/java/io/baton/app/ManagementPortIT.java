package io.baton.app;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Loopback;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A node with {@code management.server.port}. Each test holds that port on another loopback
 * address, so a node that tried to listen on all interfaces would fail to, and would open nothing.
 */
@Tag("all")
@EnabledOnOs(value = OS.LINUX, disabledReason = "It needs several loopback addresses.")
class ManagementPortIT {
  private static final String OK = "HTTP/1.1 200";
  private static final String READINESS = "/actuator/health/readiness";
  private static final String METRICS = "/actuator/prometheus";
  private static final String LOCAL = "Host: localhost";
  private static final String FOREIGN = "Host: rebound.example";
  private static final String MEMBERS = "SELECT COUNT(*) FROM baton_node";
  private static final int ENDED_BY_SIGTERM = 143;

  @RegisterExtension final Rig rig = new Rig();

  private final int port = Loopback.freePort();
  private ServerSocket holder;

  @BeforeEach
  void holdThePort() throws IOException {
    holder = new ServerSocket(port, 1, InetAddress.getByName("127.0.0.3"));
  }

  @AfterEach
  void freeThePort() throws IOException {
    holder.close();
  }

  @Test
  void worksOnTheMainAddressBehindTheToken() throws IOException {
    Database ledger = rig.postgres();
    Node node = plan().ledger(ledger).set("baton.api.token", "s3cret").launch("a");
    awaitReady(node, Loopback.HOST);
    rig.producer().publish(Sent.orders(2, 1, 3));

    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(get(Loopback.HOST, "/actuator/health", FOREIGN)).startsWith(OK);
    assertThat(get(Loopback.HOST, METRICS, LOCAL)).startsWith("HTTP/1.1 401");
    assertThat(get(Loopback.HOST, METRICS, LOCAL, "Authorization: Bearer s3cret"))
        .startsWith(OK)
        .contains("topic=\"" + rig.topic() + "\"");
    assertThat(node.get("/api/topics").statusCode()).isEqualTo(401);

    assertThat(ledger.number(MEMBERS)).isOne();
    int beforeStop = node.log().length();
    assertThat(node.stop()).isEqualTo(ENDED_BY_SIGTERM);
    assertThat(ledger.number(MEMBERS)).as("members after a clean stop").isZero();
    assertThat(node.log().substring(beforeStop))
        .contains("Graceful shutdown complete")
        .doesNotContain("WARN", "ERROR", "\tat ");
  }

  @Test
  void listensOnItsOwnAddressAndChecksTheHostWithoutAToken() throws IOException {
    String address = "127.0.0.2";
    awaitReady(plan().set("management.server.address", address).launch("a"), address);

    assertThat(get(address, METRICS, LOCAL)).startsWith(OK);
    assertThat(get(address, METRICS, FOREIGN)).startsWith("HTTP/1.1 403");
  }

  @Test
  void refusesAnOpenAddressWithoutAToken() {
    Node node = plan().set("management.server.address", "0.0.0.0").launch("a");

    assertThat(node.awaitExit()).isOne();
    assertThat(node.log())
        .containsOnlyOnce("management.server.address is not a loopback address")
        .contains("Set baton.api.token")
        .doesNotContain("\tat ", "Tomcat started");
  }

  private NodePlan plan() {
    return rig.nodes().handler(rig.recorder()).set("management.server.port", port);
  }

  private void awaitReady(Node node, String address) {
    node.process()
        .await(
            "ready",
            () -> {
              try {
                return get(address, READINESS, LOCAL).startsWith(OK);
              } catch (IOException notListening) {
                return false;
              }
            });
  }

  /** Returns the whole answer. The JDK's HTTP client would not let a test set the header Host. */
  private String get(String address, String path, String... headers) throws IOException {
    try (Socket socket = new Socket(address, port)) {
      socket.setSoTimeout(30_000);
      String request = "GET " + path + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }
}
