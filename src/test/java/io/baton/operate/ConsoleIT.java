package io.baton.operate;

import static io.baton.operate.Screen.BATCHES;
import static io.baton.operate.Screen.CONFIRM;
import static io.baton.operate.Screen.DEAD;
import static io.baton.operate.Screen.FOUND;
import static io.baton.operate.Screen.MESSAGE;
import static io.baton.operate.Screen.NODES;
import static io.baton.operate.Screen.NOTICE;
import static io.baton.operate.Screen.PROBLEMS;
import static io.baton.operate.Screen.PROMPT;
import static io.baton.operate.Screen.TITLE;
import static io.baton.operate.Screen.TROUBLE;
import static io.baton.operate.Screen.button;
import static io.baton.operate.Screen.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.baton.demo.Loopback;
import io.baton.demo.Sent;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Browser;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An operator's night in Chromium, on one node without a token and one with. */
@Tag("all")
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String PATH = "a/b?c";
  private static final String CHINESE = "订单-1";
  private static final List<String> IDS = List.of(MARKUP, PATH, CHINESE);
  private static final String TOKEN = "s3cret";
  private static final String READ_TOKEN = "0nly-l00king";

  /** For a browser whose timers run late on a busy machine. */
  private static final Duration SLACK = Duration.ofSeconds(3);

  /** A JavaScript number cannot hold it. */
  private static final long FIRST_NUMBER = 900_719_925_474_099_301L;

  @RegisterExtension final Rig rig = new Rig();

  private final String numbered = rig.newTopic();
  private final String pinned = rig.newTopic();
  private final Set<String> failing = ConcurrentHashMap.newKeySet();
  private Node open;
  private Node locked;
  private TestTopic repaired;
  private Browser browser;
  private Screen screen;

  @Test
  void anOperatorFreesStuckBatchesAndNoOtherSiteCan() throws IOException {
    start();
    parkBatches();
    asksForTheToken();
    showsAndFindsIdsAsText();
    offersAReaderNoOrders();
    skipsFromAnotherNodeAndRedrives();
    retries();
    pausesAndResumes();
    skipsAGap();
    pointsFromAStandbyToTheLeaderAndMovesThePin();
    repairs();
    assertThat(browser.errors()).isEmpty();
    assertThat(browser.requests())
        .filteredOn(url -> !url.startsWith("data:")) // Chromium's own icon in a field for a time.
        .allMatch(url -> url.startsWith(open.uri("/") + "") || url.startsWith(locked.uri("/") + ""))
        .noneMatch(url -> url.contains(TOKEN));

    keepsOtherSitesOut();
    saysWhenItsNodeIsFrozenOrGone();
  }

  private void start() {
    NodePlan plan =
        rig.nodes()
            .ledger(rig.postgres())
            .handler(rig.recorder())
            .topic("retry.attempts", 1)
            .topic("retry.max-delay", "1h");
    Map.of(
            numbered + ".handler", rig.recorder().url(),
            numbered + ".sequence.from", "json:/step",
            numbered + ".sequence.first", FIRST_NUMBER,
            numbered + ".sequence.gap-timeout", "1ms",
            pinned + ".handler", rig.recorder().url(),
            pinned + ".strategy", "pinned",
            pinned + ".pinned-ip", "127.0.0.2")
        .forEach((name, value) -> plan.set("baton.topics." + name, value));
    repaired = ConsoleRepairs.addTopic(rig, plan);
    open = plan.copy().set("baton.node.ip", "127.0.0.1").launch("open");
    locked =
        plan.set("baton.node.ip", "127.0.0.2")
            .set("baton.api.token", TOKEN)
            .set("baton.api.tokens.viewer.token", READ_TOKEN)
            .set("baton.api.tokens.viewer.role", "read")
            .launch("locked");
    browser = new Browser(rig);
    screen = new Screen(browser);
    open.awaitReady();
    locked.awaitReady();
  }

  private void parkBatches() {
    rig.recorder().behave(call -> failing.contains(call.msgId()) ? 500 : 200);
    for (String id : IDS) {
      failing.add(id + "-1");
      rig.producer().publish(Sent.step(id, 1), Sent.step(id, 2));
    }
    Rig.await("all parked").until(() -> read("").get("parked").asInt() == IDS.size());
  }

  private void asksForTheToken() {
    visit(locked, rig.topic());
    browser.awaitText(PROMPT, "baton.api.token");
    assertThat(browser.text("//body")).doesNotContain(rig.topic());
    browser.enter(PROMPT + "//input", "wrong");
    browser.awaitText(PROMPT, "refused");
    browser.screenshot("token");
    browser.enter(PROMPT + "//input", TOKEN);
    browser.awaitText(TITLE, rig.topic());
    assertThat(browser.run("localStorage.length + document.cookie")).isEqualTo("0");
    assertThat(locked.get("/openapi.yaml").body()).startsWith("openapi: 3.1");
  }

  private void showsAndFindsIdsAsText() {
    browser.awaitText(NODES, "open", "locked", "working");
    for (String id : IDS) {
      browser.awaitText(
          row(BATCHES, id), id + "-1", "parked", "HTTP 500", "failed on", ownerOf(id));
      screen.search(id);
      browser.awaitText(row(FOUND, id), "parked", "HTTP 500");
      screen.search(id + "-2");
      browser.awaitText(row(FOUND, id + "-2"), id, "waiting");
    }
    assertThat(browser.run("document.querySelectorAll('main img').length")).isEqualTo(0);
    browser.awaitText(PROBLEMS, "Held up", "parked");
    browser.screenshot("parked");
    screen.search("unknown");
    browser.awaitText(FOUND, "no message and no batch");
    browser.click(button(FOUND, "Close"));

    browser.click(NODES + "//tr[td/span='" + ownerOf(PATH) + "']//button");
    browser.awaitText(BATCHES, "Owned by " + ownerOf(PATH), PATH);
  }

  private void offersAReaderNoOrders() {
    useToken(READ_TOKEN);
    browser.awaitText(TITLE, "read only");
    screen.open(BATCHES, MARKUP + "-1");
    browser.awaitText(MESSAGE, "Download", "\"step\": 1");
    browser.awaitText(row(BATCHES, MARKUP), "parked");
    assertThat(browser.text("//main"))
        .doesNotContain("Retry", "Skip", "Correct", "Discard", "Replay", "Pause");
    useToken(TOKEN);
    browser.awaitText(MESSAGE, "Correct");
  }

  private void useToken(String token) {
    browser.click(button("//footer", "Forget the token"));
    browser.enter(PROMPT + "//input", token);
  }

  private void skipsFromAnotherNodeAndRedrives() {
    for (String id : List.of(MARKUP, PATH)) {
      visit(ownerOf(id).equals(open.id()) ? locked : open, rig.topic());
      browser.click(button(row(BATCHES, id), "Skip"));
      browser.awaitText(CONFIRM, id + "-1");
      screen.agree();
      browser.awaitText(NOTICE, id + "-1", "in the dead queue");
      awaitHandled(id + "-2");
      failing.remove(id + "-1");
    }
    assertThat(browser.requests()).noneMatch(url -> url.contains("/dead?"));

    browser.click(button(DEAD, "Load"));
    browser.awaitText(
        row(DEAD, MARKUP + "-1"), "Skipped by an operator", Sent.step(MARKUP, 1).body());
    browser.screenshot("dead");
    screen.order(row(DEAD, PATH + "-1"), "Redrive");
    browser.awaitText(NOTICE, PATH + "-1", "was handled");
    awaitHandled(PATH + "-1");
    browser.awaitText(DEAD, "1 message at", MARKUP);
    screen.order(DEAD, "Redrive all");
    browser.awaitText(NOTICE, "None has come back");
    awaitHandled(MARKUP + "-1");
    browser.awaitText(DEAD, "is empty");
  }

  private void retries() {
    screen.order(row(BATCHES, CHINESE), "Retry");
    browser.awaitText(NOTICE, "failed again", "HTTP 500");
    failing.clear();
    screen.order(row(BATCHES, CHINESE), "Retry");
    browser.awaitText(NOTICE, "was handled");
    awaitHandled(CHINESE + "-2");
    browser.awaitText(BATCHES, "No batch is parked");
  }

  private void pausesAndResumes() {
    screen.order("//header", "Pause");
    browser.awaitText(NOTICE, "is paused");
    rig.producer().publish(Sent.step("held", 1));
    browser.click(button(BATCHES, "Waiting"));
    browser.awaitText(row(BATCHES, "held"), "waiting");
    browser.awaitText("//nav/a[@aria-current]", "paused", "1 waiting");
    assertThat(isHandled("held-1")).isFalse();

    screen.order("//header", "Resume");
    awaitHandled("held-1");
    String highest =
        "Math.min(...[...document.querySelector('polyline')?.points ?? []].map(p => p.y), 100)";
    Browser.await("the plot above zero").until(() -> browser.run(highest + " < 100").equals(true));
  }

  private void skipsAGap() {
    rig.newProducer(numbered)
        .publish(new Sent("early", "gap", "{\"step\":" + (FIRST_NUMBER + 1) + "}"));
    browser.click("//nav/a[div/strong='" + numbered + "']");
    browser.awaitText(TITLE, numbered);
    browser.awaitText(row(BATCHES, "gap"), FIRST_NUMBER + " is missing");
    screen.order(row(BATCHES, "gap"), "Skip the gap");
    awaitHandled("early");
  }

  private void pointsFromAStandbyToTheLeaderAndMovesThePin() {
    visit(open, pinned);
    String leader = "http://127.0.0.2:" + open.uri("/").getPort() + "/#" + pinned;
    browser.awaitText(BATCHES + "//a[@href='" + leader + "']", "Open locked at 127.0.0.2");
    browser.awaitText(Screen.tile("Parked"), "only the leader knows");
    assertThat(browser.text("//main")).doesNotContain("409");
    browser.enter("//*[@id='pin']/input", "nonsense");
    screen.agree();
    browser.awaitText(NOTICE, "400 Bad Request", "IPv4 or IPv6");
    browser.screenshot("standby");
    browser.enter("//*[@id='pin']/input", "127.0.0.1");
    screen.agree();
    browser.awaitText(TITLE, "led by open");
    browser.awaitText(BATCHES, "No batch is parked");
  }

  private void repairs() {
    visit(locked, repaired.name());
    ConsoleRepairs repairs = new ConsoleRepairs(screen, repaired);
    repairs.correctsAStuckMessage();
    repairs.freesManyBatchesAtOnce();
    repairs.replaysOneBatch();
    repairs.keepsBodiesInert();
  }

  /**
   * The tab still holds the token. To it, another port is the same site, and another name is not.
   */
  private void keepsOtherSitesOut() throws IOException {
    int port = serveOtherSite();
    String topic = "/api/topics/" + rig.topic();
    Map<String, String> paths =
        Map.of(
            "read",
            topic,
            "script",
            topic,
            "post",
            topic + "/pause",
            "form",
            topic + "/pause",
            "frame",
            "/");
    for (String host : List.of(Loopback.HOST, "localhost")) {
      browser.open(URI.create("http://" + host + ":" + port + "/"));
      for (Node node : List.of(open, locked)) {
        paths.forEach(
            (way, path) -> {
              URI url = node.uri(path + "?" + way + "=" + host);
              assertThat(browser.run("([way, url]) => ways[way](url)", way, url.toString()))
                  .isEqualTo("");
              Browser.await("the answer to " + url).until(() -> !browser.statuses(url).isEmpty());
              assertThat(browser.statuses(url)).as("%s", url).containsOnly(403);
            });
      }
    }
    assertThat(read("").get("paused").asBoolean()).isFalse();

    // A link does lead to the console.
    browser.run(
        "([href]) => document.body.append(Object.assign(document.createElement('a'), {href, text: 'link'}))",
        open.uri("/#" + rig.topic()).toString());
    browser.click("//a");
    browser.awaitText(TITLE, rig.topic());
  }

  private void saysWhenItsNodeIsFrozenOrGone() {
    browser.awaitText(Screen.LINK, "Live");
    open.freeze();
    Browser.await("out of date")
        .atMost(Duration.ofSeconds(5).plus(SLACK))
        .until(() -> browser.text(Screen.LINK).equals("Out of date"));
    open.thaw();
    browser.awaitText(Screen.LINK, "Live");
    open.kill();
    browser.awaitText(TROUBLE, "No answer");
  }

  private int serveOtherSite() throws IOException {
    byte[] page = Files.readAllBytes(Path.of("src/test/resources/other-site.html"));
    HttpServer server = HttpServer.create(Loopback.address(0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/html; charset=utf-8");
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
          }
        });
    server.start();
    rig.scope().onClose(() -> server.stop(0));
    return server.getAddress().getPort();
  }

  private void visit(Node node, String topic) {
    browser.open(node.uri("/#" + topic));
  }

  private String ownerOf(String batchNo) {
    return read("/batch?batchNo=" + URLEncoder.encode(batchNo, StandardCharsets.UTF_8))
        .get("owner")
        .asText();
  }

  private boolean isHandled(String msgId) {
    return rig.recorder().handled().stream().anyMatch(one -> one.call().msgId().equals(msgId));
  }

  private void awaitHandled(String msgId) {
    Rig.await(msgId + " handled").until(() -> isHandled(msgId));
  }

  private JsonNode read(String path) {
    return Api.json(open.get("/api/topics/" + rig.topic() + path));
  }
}
