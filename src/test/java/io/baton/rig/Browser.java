package io.baton.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.sun.security.auth.module.UnixSystem;
import io.baton.demo.Child;
import io.baton.demo.Environment;
import io.baton.demo.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;

/** One tab of a headless Chromium that ends with the test. Elements are named by XPath. */
public final class Browser {
  private static final Pattern LISTENING = Pattern.compile("DevTools listening on (ws:\\S+)\\s");

  private final DevTools tools;
  private final Path logs;

  public Browser(Rig rig) {
    logs = rig.logs();
    ProcessBuilder command = command(rig.scope().folder("chromium"));
    Child process =
        rig.scope().open(() -> new Child("Chromium", command, logs.resolve("chromium.log")));
    process.await("listening", () -> LISTENING.matcher(process.log()).find());
    Matcher address = LISTENING.matcher(process.log());
    URI uri = URI.create(address.results().findFirst().orElseThrow().group(1));
    tools = rig.scope().open(() -> new DevTools(uri));
    for (String domain : List.of("Page", "Network", "Runtime", "Log")) {
      tools.call(domain + ".enable", Map.of());
    }
    tools.call(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 1360, "height", 900, "deviceScaleFactor", 1, "mobile", false));
  }

  private static ProcessBuilder command(Path folder) {
    List<String> line =
        new ArrayList<>(
            List.of(
                Environment.require("RIG_CHROMIUM"),
                "--headless",
                "--user-data-dir=" + folder.resolve("profile"),
                "--remote-debugging-port=0",
                "--no-first-run",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE "
                    + Loopback.HOST,
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--disable-extensions",
                "--disable-gpu",
                "--disable-quic",
                "--disable-sync",
                "--password-store=basic"));
    if (new UnixSystem().getUid() == 0) {
      line.add("--no-sandbox"); // Chromium refuses to start as root with it.
    }
    line.add("about:blank");
    ProcessBuilder command = new ProcessBuilder(line);
    command.environment().put("TMPDIR", folder.toString());
    return command;
  }

  /** Looks at once, since a page is mostly ready and a test waits for it a hundred times. */
  private static ConditionFactory await(String what) {
    return Rig.await(what).pollDelay(Duration.ZERO);
  }

  /** Loads the page afresh. */
  public void open(URI page) {
    navigate("about:blank");
    navigate(page.toString());
  }

  private void navigate(String url) {
    JsonNode result = tools.call("Page.navigate", Map.of("url", url));
    assertThat(result.path("errorText").asText()).as("the error of %s", url).isEmpty();
    await(url + " loaded")
        .ignoreException(IllegalStateException.class) // Between two documents, none can answer.
        .until(
            () ->
                run("location.href === %s && document.readyState === 'complete'", url).asBoolean());
  }

  /** Runs a script in the page and awaits its value. Each {@code %s} becomes a string literal. */
  public JsonNode run(String script, String... strings) {
    Object[] literals = List.of(strings).stream().map(TextNode::new).toArray();
    JsonNode result =
        tools.call(
            "Runtime.evaluate",
            Map.of(
                "expression",
                script.formatted(literals),
                "returnByValue",
                true,
                "awaitPromise",
                true));
    if (result.has("exceptionDetails")) {
      throw new IllegalStateException(script + " threw " + result.get("exceptionDetails"));
    }
    return result.at("/result/value");
  }

  /** The value of a script in which {@code e} is the first such element, if that is visible. */
  private JsonNode on(String xpath, String script) {
    return run(
        """
        { const e = document.evaluate(%s, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
          if (e?.checkVisibility()) {
        """
            + script
            + "}}",
        xpath);
  }

  /** What the element shows, or nothing if it is absent or hidden. */
  public String text(String xpath) {
    return on(xpath, "e.innerText").asText();
  }

  public void awaitText(String xpath, String... parts) {
    await(xpath).untilAsserted(() -> assertThat(text(xpath)).contains(parts));
  }

  /** Waits until nothing covers the element, and clicks it with the mouse. */
  public void click(String xpath) {
    String middle =
        """
        e.scrollIntoView({block: 'center'});
        const box = e.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
        !e.disabled && e.contains(document.elementFromPoint(x, y)) && [x, y]
        """;
    JsonNode at = await(xpath + " clickable").until(() -> on(xpath, middle), JsonNode::isArray);
    for (String type : List.of("mousePressed", "mouseReleased")) {
      tools.call(
          "Input.dispatchMouseEvent",
          Map.of("type", type, "x", at.get(0), "y", at.get(1), "button", "left", "clickCount", 1));
    }
  }

  /** Replaces what a field holds, and presses Enter. */
  public void enter(String xpath, String text) {
    click(xpath);
    on(xpath, "e.select()");
    tools.call("Input.insertText", Map.of("text", text));
    for (String type : List.of("keyDown", "keyUp")) {
      tools.call(
          "Input.dispatchKeyEvent",
          Map.of("type", type, "key", "Enter", "text", "\r", "windowsVirtualKeyCode", 13));
    }
  }

  /** Writes {@code <name>-light.png} and {@code <name>-dark.png} beside the test's logs. */
  public void screenshot(String name) {
    for (String scheme : List.of("dark", "light")) {
      tools.call(
          "Emulation.setEmulatedMedia",
          Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
      String png = tools.call("Page.captureScreenshot", Map.of()).get("data").asText();
      try {
        Files.write(logs.resolve(name + "-" + scheme + ".png"), Base64.getDecoder().decode(png));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Every URL that the tab has asked for. */
  public List<String> requests() {
    return tools.events("Network.requestWillBeSent").stream()
        .map(event -> event.at("/request/url").asText())
        .toList();
  }

  /** The statuses that came for this URL, also those that the page was not allowed to see. */
  public List<Integer> statuses(URI url) {
    List<JsonNode> ids =
        tools.events("Network.requestWillBeSent").stream()
            .filter(event -> event.at("/request/url").asText().equals(url.toString()))
            .map(event -> event.get("requestId"))
            .toList();
    return tools.events("Network.responseReceivedExtraInfo").stream()
        .filter(event -> ids.contains(event.get("requestId")))
        .map(event -> event.get("statusCode").asInt())
        .toList();
  }

  /** Uncaught exceptions and breaches of a page's security policy. */
  public List<String> errors() {
    List<JsonNode> errors = new ArrayList<>(tools.events("Runtime.exceptionThrown"));
    tools.events("Log.entryAdded").stream()
        .filter(event -> event.at("/entry/source").asText().equals("security"))
        .forEach(errors::add);
    return errors.stream().map(JsonNode::toString).toList();
  }
}
