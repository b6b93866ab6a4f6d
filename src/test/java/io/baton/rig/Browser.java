package io.baton.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.microsoft.playwright.BrowserType.LaunchOptions;
import com.microsoft.playwright.CDPSession;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.options.BoundingBox;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.FilePayload;
import com.microsoft.playwright.options.ScreenshotCaret;
import com.sun.security.auth.module.UnixSystem;
import io.baton.demo.Environment;
import io.baton.demo.Loopback;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.awaitility.core.ConditionFactory;

/**
 * One tab of the system's Chromium, driven by Playwright, that ends with the test. Elements are
 * named by XPath.
 */
public final class Browser {
  private static final List<String> OFFLINE =
      List.of(
          "--no-proxy-server",
          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE " + Loopback.HOST,
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-quic",
          "--disable-sync");

  /** Playwright keeps the first environment that it is given for as long as the JVM runs. */
  private static final String TEMPORARY = Rig.SHARED.folder("chromium").toString();

  private final Path logs;
  private final Page page;

  /** Playwright's own events leave out the answers that Chromium keeps from a page. */
  private final CDPSession chromium;

  private final List<Request> requests = new ArrayList<>();
  private final List<Answer> answers = new ArrayList<>();
  private final List<String> errors = new ArrayList<>();

  private record Request(String id, String url) {}

  private record Answer(String id, int status) {}

  public Browser(Rig rig) {
    logs = rig.logs();
    page = launch(rig).newPage();
    useDesktop();
    page.setDefaultTimeout(Rig.DEADLINE.toMillis());
    page.onPageError(errors::add);
    chromium = page.context().newCDPSession(page);
    chromium.on("Network.requestWillBeSent", this::noteRequest);
    chromium.on("Network.responseReceivedExtraInfo", this::noteAnswer);
    chromium.on("Log.entryAdded", this::noteBreach);
    chromium.send("Network.enable");
    chromium.send("Log.enable");
  }

  private static com.microsoft.playwright.Browser launch(Rig rig) {
    if (ClassLoader.getSystemResource("driver/linux/node") == null) {
      throw new IllegalStateException(
          "Playwright's driver is missing. Use ./baton test --all, or give Maven -Pall.");
    }
    Path program = Path.of(Environment.require("RIG_CHROMIUM"));
    Playwright playwright =
        Playwright.create(
            new Playwright.CreateOptions()
                .setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1", "TMPDIR", TEMPORARY)));
    rig.scope().onClose(playwright::close);
    boolean root = new UnixSystem().getUid() == 0; // Chromium has no sandbox for root.
    return playwright
        .chromium()
        .launch(
            new LaunchOptions()
                .setExecutablePath(program)
                .setArgs(OFFLINE)
                .setChromiumSandbox(!root));
  }

  /** Like {@link Rig#await}, for conditions that ask a browser, which only one thread may use. */
  public static ConditionFactory await(String what) {
    return Rig.await(what).pollInSameThread().pollDelay(Duration.ZERO);
  }

  /** Loads the page afresh, even if only its fragment differs from the one that is shown. */
  public void open(URI url) {
    page.navigate("about:blank");
    page.navigate(url.toString());
  }

  public void reload() {
    page.reload();
  }

  public void useDesktop() {
    page.setViewportSize(1360, 900);
  }

  public void usePhone() {
    page.setViewportSize(375, 740);
  }

  /** The value of an expression, or of a function that takes the arguments as one array. */
  public Object run(String script, String... arguments) {
    return page.evaluate(script, List.of(arguments));
  }

  /** What the element shows, or nothing if it is absent or hidden. */
  public String text(String xpath) {
    return String.join("", shown(xpath).allInnerTexts());
  }

  public void awaitText(String xpath, String... parts) {
    shown(xpath).waitFor(); // Unlike a look at the text, this outlasts a change of page.
    await(xpath).untilAsserted(() -> assertThat(text(xpath)).contains(parts));
  }

  /** Waits until nothing covers the element, and clicks it with the mouse. */
  public void click(String xpath) {
    shown(xpath).click();
  }

  /** Replaces what a field holds, and presses Enter. */
  public void enter(String xpath, String text) {
    click(xpath);
    shown(xpath).fill(text);
    shown(xpath).press("Enter");
  }

  /** Replaces what a field holds. */
  public void fill(String xpath, String text) {
    shown(xpath).fill(text);
  }

  /** What a field holds. */
  public String value(String xpath) {
    return shown(xpath).inputValue();
  }

  /** Chooses a file with these bytes in a file field. */
  public void upload(String xpath, byte[] bytes) {
    shown(xpath).setInputFiles(new FilePayload("upload", "application/octet-stream", bytes));
  }

  /** Clicks the element, and returns the file that this saves. */
  public Path download(String xpath) {
    return page.waitForDownload(() -> click(xpath)).path();
  }

  /** Scrolls up or down, but not sideways, until the element is in the middle of the window. */
  public void scrollTo(String xpath) {
    shown(xpath).evaluate("e => scrollBy(0, e.getBoundingClientRect().top - innerHeight / 2)");
  }

  /** Whether all of the element is within the window, as that is scrolled now. */
  public boolean isInView(String xpath) {
    BoundingBox box = shown(xpath).boundingBox();
    return box.x >= 0
        && box.y >= 0
        && box.x + box.width <= page.viewportSize().width
        && box.y + box.height <= page.viewportSize().height;
  }

  private Locator shown(String xpath) {
    return page.locator("xpath=" + xpath)
        .first()
        .filter(new Locator.FilterOptions().setVisible(true));
  }

  /** Writes {@code <name>-light.png} and {@code <name>-dark.png} beside the test's logs. */
  public void screenshot(String name) {
    for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
      page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
      Path file = logs.resolve(name + "-" + scheme.name().toLowerCase(Locale.ROOT) + ".png");
      // To hide the caret, Playwright would change the page's styles.
      page.screenshot(new Page.ScreenshotOptions().setPath(file).setCaret(ScreenshotCaret.INITIAL));
    }
  }

  /** Every URL that the tab has asked for. */
  public List<String> requests() {
    receiveEvents();
    return requests.stream().map(Request::url).toList();
  }

  /** The statuses that came for this URL, also those that the page was not allowed to see. */
  public List<Integer> statuses(URI url) {
    receiveEvents();
    return answers.stream()
        .filter(answer -> requests.contains(new Request(answer.id(), url.toString())))
        .map(Answer::status)
        .toList();
  }

  /** Uncaught exceptions and breaches of a page's security policy. */
  public List<String> errors() {
    receiveEvents();
    return List.copyOf(errors);
  }

  /** Playwright hands over events only during a call. Any call will do. */
  private void receiveEvents() {
    chromium.send("Browser.getVersion");
  }

  private void noteRequest(JsonObject event) {
    String url = event.getAsJsonObject("request").get("url").getAsString();
    requests.add(new Request(event.get("requestId").getAsString(), url));
  }

  private void noteAnswer(JsonObject event) {
    answers.add(
        new Answer(event.get("requestId").getAsString(), event.get("statusCode").getAsInt()));
  }

  private void noteBreach(JsonObject event) {
    if (event.getAsJsonObject("entry").get("source").getAsString().equals("security")) {
      errors.add(event.toString());
    }
  }
}
