package io.baton.operate;

import static io.baton.operate.Screen.AUDIT;
import static io.baton.operate.Screen.BATCHES;
import static io.baton.operate.Screen.FOUND;
import static io.baton.operate.Screen.MESSAGE;
import static io.baton.operate.Screen.NOTICE;
import static io.baton.operate.Screen.TIMELINE;
import static io.baton.operate.Screen.button;
import static io.baton.operate.Screen.field;
import static io.baton.operate.Screen.row;
import static io.baton.operate.Screen.tile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Call;
import io.baton.demo.Producer;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.promise.TestTopic;
import io.baton.rig.Browser;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.List;
import java.util.Random;

/** Repairs from the console alone, which begin with the topic's page open and nothing stuck. */
final class ConsoleRepairs {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final int MANY = 300;

  /** A JavaScript number would change each of these. */
  private static final String BAD_BODY =
      "{\"sku\":\"bad, \\\"{\",\"id\":12345678901234567891,\"price\":1.10,\"tags\":[ ]}";

  private final Screen screen;
  private final Browser browser;
  private final TestTopic topic;

  ConsoleRepairs(Screen screen, TestTopic topic) {
    this.screen = screen;
    this.browser = screen.browser();
    this.topic = topic;
  }

  /** A topic with an archive, whose batches park at their first failure and stay so. */
  static TestTopic addTopic(Rig rig, NodePlan plan) {
    TestTopic topic = TestTopic.add(rig, plan);
    plan.set(topic.setting("retry.attempts"), 1).set(topic.setting("retry.max-delay"), "1h");
    plan.set(topic.setting("archive"), "2h");
    return topic;
  }

  void correctsAStuckMessage() {
    topic.recorder().behave(call -> call.body().contains("bad") ? 500 : 200);
    topic
        .producer()
        .publish(new Sent("cart-1", "cart", BAD_BODY), Sent.step("cart", 2), Sent.step("cart", 3));
    browser.awaitText(row(BATCHES, "cart"), "parked");
    screen.open(BATCHES, "cart-1");
    browser.awaitText(MESSAGE, "Content-Type", "application/json", "HTTP 500");
    assertThat(browser.text(MESSAGE + "//pre"))
        .isEqualTo(
            """
            {
              "sku": "bad, \\"{",
              "id": 12345678901234567891,
              "price": 1.10,
              "tags": []
            }""");
    browser.screenshot("message");

    browser.click(button(MESSAGE, "Correct"));
    browser.fill(field("edited"), browser.value(field("edited")).replace("bad", "gôod"));
    browser.fill(field("reason"), "a typo in the SKU");
    browser.screenshot("correct");
    screen.agree();
    browser.awaitText(NOTICE, "Corrected", "was handled");
    browser.awaitText(MESSAGE + "//pre", "gôod");
    awaitHandled("cart", "cart-1", "cart-2", "cart-3");
    assertThat(handled("cart").get(0).body()).isEqualTo(BAD_BODY.replace("bad", "gôod"));

    browser.click(button(MESSAGE, "Close"));
    browser.click(button(AUDIT, "Show"));
    browser.awaitText(AUDIT, "cart-1", "a typo in the SKU");
    browser.scrollTo(AUDIT);
    browser.screenshot("audit");
    browser.click(button(AUDIT, "Close"));
  }

  void freesManyBatchesAtOnce() {
    int before = topic.recorder().handledIds();
    topic.recorder().behave(call -> 500);
    topic.producer().publish(Sent.orders(MANY, 1, 1));
    browser.awaitText(tile("Parked"), Integer.toString(MANY));
    topic.recorder().behave(call -> 200);
    screen.order(BATCHES, "Retry all");
    browser.awaitText(NOTICE, "Retried " + MANY + " batches");
    browser.awaitText(BATCHES, "No batch is parked");
    assertThat(topic.recorder().handledIds()).isEqualTo(before + MANY);
  }

  /** Replays the batch that {@link #correctsAStuckMessage} has left in the archive. */
  void replaysOneBatch() {
    screen.search("cart");
    screen.open(FOUND, "cart");
    browser.awaitText(row(TIMELINE, "cart-3"), "handled", "position 3");
    browser.click(button(TIMELINE, "Replay"));
    browser.screenshot("replay");
    screen.agree();
    browser.awaitText(NOTICE, "3 messages queued for replay");
    awaitHandled("cart", "cart-1", "cart-2", "cart-3", "cart-1", "cart-2", "cart-3");
    assertThat(
            topic.recorder().handled().stream()
                .filter(one -> one.call().header("batonReplay") != null))
        .hasSize(3);
    browser.screenshot("timeline");
    browser.click(button(TIMELINE, "Close"));
    browser.click(button(FOUND, "Close"));
  }

  void keepsBodiesInert() {
    byte[] large = new byte[16 << 20];
    new Random(1).nextBytes(large);
    topic.recorder().behave(call -> call.body().equals("mended") ? 200 : 500);
    publish("markup", "text/html", MARKUP.getBytes(UTF_8));
    publish("large", "application/octet-stream", large);

    screen.open(BATCHES, "markup-1");
    browser.awaitText(MESSAGE + "//pre", MARKUP);
    assertThat(browser.run("document.querySelectorAll('main img').length")).isEqualTo(0);
    screen.order(MESSAGE, "Discard to here");
    browser.awaitText(NOTICE, "1 message discarded");

    browser.awaitText(row(BATCHES, "large"), "parked");
    screen.open(BATCHES, "large-1");
    browser.awaitText(MESSAGE, "16,777,216 bytes", "too large to show");
    assertThat(browser.requests())
        .filteredOn(url -> url.contains("/message/") && url.contains("large-1"))
        .allMatch(url -> url.endsWith("body=false"));
    browser.screenshot("large");
    assertThat(browser.download(button(MESSAGE, "Download"))).hasBinaryContent(large);
    browser.click(button(MESSAGE, "Correct"));
    browser.upload(field("file"), "mended".getBytes(UTF_8));
    screen.agree();
    browser.awaitText(NOTICE, "large-1", "was handled");
    browser.click(button(MESSAGE, "Close"));
  }

  private void publish(String batchNo, String type, byte[] body) {
    topic
        .producer()
        .publishRaw(
            Producer.properties(Sent.step(batchNo, 1)).builder().contentType(type).build(), body);
  }

  private List<Call> handled(String batchNo) {
    return topic.recorder().handled().stream()
        .map(Recorder.Handled::call)
        .filter(call -> batchNo.equals(call.batchNo()))
        .toList();
  }

  private void awaitHandled(String batchNo, String... msgIds) {
    Rig.await(batchNo + " handled in order")
        .untilAsserted(() -> assertThat(handled(batchNo)).map(Call::msgId).containsExactly(msgIds));
  }
}
