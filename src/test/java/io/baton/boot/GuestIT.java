package io.baton.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Child;
import io.baton.demo.Database;
import io.baton.demo.Loopback;
import io.baton.demo.Sent;
import io.baton.rig.Rig;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** All that an application says of itself without Baton is still true with Baton at work in it. */
@Tag("all")
class GuestIT {
  private static final Map<String, UserProject> BUILT = new HashMap<>();

  @RegisterExtension final Rig rig = new Rig();

  private record Host(Child process, Database database, int port) {}

  @ParameterizedTest
  @CsvSource({"plain,false", "web,true", "messaging,true", "two,false"})
  void changesNothingThatWasThere(String kind, boolean hasTables) throws Exception {
    Host alone = start(kind, "without", hasTables);
    Host host = start(kind, "with", hasTables);
    host.process().await("ready", () -> host.process().log().contains("Joined as"));

    rig.producer().publish(Sent.withDuplicates(Sent.orders(10, 1, 3), 4));
    Rig.await("all finished")
        .until(() -> host.database().number("SELECT count(*) FROM seen") == 30);

    assertThat(facts(host)).containsAll(facts(alone));
    if (kind.equals("web")) {
      showsItselfThroughTheHostsServer(host);
    }
    assertThat(host.process().isAlive()).as("it outlives its main method").isTrue();
    host.process().stop();
    assertThat(host.process().log()).doesNotContain(" ERROR ", " WARN ");
    assertThat(host.database().number("SELECT count(*) FROM baton_node")).as("leases").isZero();
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"plain,true", "web,false", "messaging,false", "two,true"})
  void norOnTheOtherKindOfDatabase(String kind, boolean hasTables) throws Exception {
    changesNothingThatWasThere(kind, hasTables);
  }

  private void showsItselfThroughTheHostsServer(Host host) throws Exception {
    assertThat(get(host, "/actuator/health", "").body()).contains("\"baton\":{\"status\":\"UP\"");
    assertThat(get(host, "/actuator/metrics", "").body()).contains("baton.", "jvm.");
    assertThat(get(host, "/baton/", "").body()).contains("<title>Baton");
    assertThat(get(host, "/baton/", "").headers().firstValue("Shop")).contains("seen");
    assertThat(get(host, "/baton", "").headers().firstValue("Location")).contains("./baton/");
    assertThat(get(host, "/baton/console/main.js", "").statusCode()).isEqualTo(200);
    assertThat(get(host, "/baton/api/topics", "wrong").statusCode()).isEqualTo(401);
    assertThat(get(host, "/baton/api/topics", "t0ken").body()).contains(rig.topic(), "\"waiting\"");
    assertThat(get(host, "/baton/api/topics/nosuch", "t0ken").body()).contains("\"status\":404");
    HttpRequest.Builder message =
        request(host, "/baton/api/topics/" + rig.topic() + "/messages", "t0ken")
            .header("msgID", "posted")
            .POST(HttpRequest.BodyPublishers.ofString("{}"));
    assertThat(send(message).statusCode()).isEqualTo(202);
    Rig.await("it is handled")
        .until(() -> host.database().number("SELECT count(*) FROM seen") == 31);
  }

  private Host start(String kind, String baton, boolean hasTables) throws IOException {
    UserProject project =
        BUILT.computeIfAbsent(
            kind, name -> UserProject.build("src/test/hosts", "compile", "-Dhost=" + name));
    Database database = rig.postgres();
    int port = Loopback.freePort();
    Map<String, String> settings = new HashMap<>(rig.broker().settings());
    settings.putAll(database.settings());
    settings.put("host.topic", rig.topic());
    settings.put("host.reports", rig.postgres().url());
    settings.put("server.address", Loopback.HOST);
    settings.put("server.port", Integer.toString(port));
    settings.put("baton.topics." + rig.topic() + ".transactional", "true");
    settings.put("baton.api.enabled", Boolean.toString(kind.equals("web")));
    settings.put("baton.api.token", "t0ken");
    if (hasTables) {
      database.execute("CREATE TABLE older (id integer)");
      settings.put("spring.flyway.baseline-on-migrate", "true");
      settings.put("spring.flyway.baseline-version", "0");
    }
    String libraries = Files.readString(project.folder().resolve("target/" + baton + ".classpath"));
    String path = "target/classes" + File.pathSeparator + libraries;
    return new Host(
        project.run(rig, baton, settings, "-cp", path, "com.example.Host"), database, port);
  }

  private static List<String> facts(Host host) {
    Child process = host.process();
    process.closeInput();
    Rig.await("its report").until(() -> process.log().contains("\nreported"));
    List<String> facts = process.log().lines().filter(line -> line.startsWith("fact ")).toList();
    assertThat(facts).anyMatch(fact -> fact.startsWith("fact tables ") && fact.contains("seen"));
    return facts;
  }

  private static HttpResponse<String> get(Host host, String path, String token) throws Exception {
    return send(request(host, path, token));
  }

  private static HttpRequest.Builder request(Host host, String path, String token) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + host.port() + path));
    return token.isEmpty() ? request : request.header("Authorization", "Bearer " + token);
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return HttpClient.newBuilder()
        .proxy(HttpClient.Builder.NO_PROXY)
        .build()
        .send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
