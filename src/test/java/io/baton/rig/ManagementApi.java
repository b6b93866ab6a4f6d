package io.baton.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.demo.Environment;
import io.baton.rig.ManagementMock.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;

/** The real management API of the rig's broker. */
public final class ManagementApi {
  private static final String GUEST =
      "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8));

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final Rig rig;
  private final URI url;

  public ManagementApi(Rig rig) {
    assumeTrue(rig.broker().managementUrl().isPresent(), "A named broker's API is not known.");
    this.rig = rig;
    url = rig.broker().managementUrl().orElseThrow();
  }

  /** A way to this API that a test can watch and close. */
  public ManagementMock relay() {
    ManagementMock relay = rig.scope().open(ManagementMock::new);
    relay.behave(request -> send("GET", request.target(), request.authorization(), ""));
    return relay;
  }

  /** Makes the plan's nodes log in as a new user, who has every permission and these tags. */
  public NodePlan asNewUser(NodePlan plan, String tags) throws IOException, InterruptedException {
    String name = "user-" + Environment.uniqueSuffix();
    String password = Environment.uniqueSuffix();
    put("/api/users/" + name, "{'password':'" + password + "','tags':'" + tags + "'}");
    put("/api/permissions/%2F/" + name, "{'configure':'.*','write':'.*','read':'.*'}");
    return plan.set("spring.rabbitmq.username", name).set("spring.rabbitmq.password", password);
  }

  /** Sets a policy with one key on the queues whose names start so, until the test ends. */
  public void setPolicy(String queuePrefix, String key, int value)
      throws IOException, InterruptedException {
    setPolicy(queuePrefix, "'%s':%d".formatted(key, value));
  }

  /** The same with several keys, as the members of a JSON object in single quotes. */
  public void setPolicy(String queuePrefix, String definition)
      throws IOException, InterruptedException {
    String target = "/api/policies/%2F/policy-" + Environment.uniqueSuffix();
    put(
        target,
        "{'pattern':'^%s','apply-to':'queues','definition':{%s}}"
            .formatted(queuePrefix.replace(".", "[.]"), definition));
    rig.scope().onClose(() -> delete(target));
  }

  /** Whether the broker has a memory or disk alarm. */
  public boolean hasAlarm() throws IOException, InterruptedException {
    Reply reply = send("GET", "/api/health/checks/alarms", GUEST, "");
    assertThat(reply.status()).as(reply.body()).isIn(200, 503);
    return reply.status() == 503;
  }

  private void delete(String target) {
    try {
      Reply reply = send("DELETE", target, GUEST, "");
      if (reply.status() != 204) {
        throw new IllegalStateException("Cannot delete " + target + ": " + reply.body());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void put(String target, String json) throws IOException, InterruptedException {
    Reply reply = send("PUT", target, GUEST, json.replace('\'', '"'));
    assertThat(reply.status()).as(reply.body()).isEqualTo(201);
  }

  private Reply send(String method, String target, String authorization, String body)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create(url + target))
                .header("Authorization", authorization)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .timeout(Duration.ofSeconds(30))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    return new Reply(response.statusCode(), response.body());
  }
}
