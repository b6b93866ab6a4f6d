package io.baton.operate;

import static io.baton.operate.Screen.ACTS;
import static io.baton.operate.Screen.BATCHES;
import static io.baton.operate.Screen.DEAD;
import static io.baton.operate.Screen.FOUND;
import static io.baton.operate.Screen.LINK;
import static io.baton.operate.Screen.MESSAGE;
import static io.baton.operate.Screen.NOTICE;
import static io.baton.operate.Screen.PROBLEMS;
import static io.baton.operate.Screen.SEARCH;
import static io.baton.operate.Screen.TIMELINE;
import static io.baton.operate.Screen.TITLE;
import static io.baton.operate.Screen.TROUBLE;
import static io.baton.operate.Screen.button;
import static io.baton.operate.Screen.row;
import static io.baton.operate.Screen.tile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import io.baton.demo.Call;
import io.baton.demo.Sent;
import io.baton.promise.Api;
import io.baton.promise.TestTopic;
import io.baton.rig.Browser;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import io.baton.rig.TcpProxy;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console says what is so: on H2, under a leader, after a takeover and without its servers. */
@Tag("all")
@Tag("long")
class ConsoleTruthIT {
  @RegisterExtension final Rig rig = new Rig();

  private TestTopic topic;
  private Browser browser;
  private Screen screen;

  @AfterEach
  void noScriptHasFailed() {
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  void onH2() {
    NodePlan plan = rig.nodes();
    topic = ConsoleRepairs.addTopic(rig, plan);
    Node node = start(plan, "a").get(0);
    ConsoleRepairs repairs = new ConsoleRepairs(screen, topic);
    repairs.correctsAStuckMessage();
    repairs.freesManyBatchesAtOnce();
    repairs.replaysOneBatch();
    repairs.keepsBodiesInert();

    topic.recorder().behave(call -> call.msgId().endsWith("-1") ? 500 : 200);
    for (int batch = 10; batch < 35; batch++) {
      topic
          .producer()
          .publish(Sent.step("b" + batch, 1), Sent.step("b" + batch, 2), Sent.step("b" + batch, 3));
    }
    browser.awaitText(tile("Parked"), "25");
    keepsTheViewInItsLink(node);
    fitsAPhone();
    showsAndClearsTheDead();
    saysThatAPauseHoldsOrdersBack();
    discardsUpToAMessage();
  }

  private void keepsTheViewInItsLink(Node node) {
    browser.open(node.uri("/#nosuch"));
    browser.awaitText("//*[@id='hint']", "No topic nosuch");
    assertThat(browser.text(TITLE)).isEmpty();
    browser.click("//nav/a");

    browser.click(button(BATCHES, "Waiting"));
    browser.awaitText(BATCHES + "//*[@aria-pressed='true']", "Waiting");
    browser.click(button(BATCHES, "Next"));
    screen.search("b10-2 ");
    browser.reload();
    browser.awaitText(row(FOUND, "b10-2"), "waiting");
    browser.awaitText(BATCHES, "Page 2", "b34");
    assertThat(browser.text(BATCHES + "//*[@aria-pressed='true']")).isEqualTo("Waiting");
    assertThat(browser.value(SEARCH)).isEqualTo("b10-2 ");
    browser.click("//nav/a");
  }

  private void fitsAPhone() {
    browser.usePhone();
    browser.screenshot("phone-top");
    assertInReach(button(row(BATCHES, "b10"), "Skip"));
    browser.screenshot("phone-batches");
    screen.open(BATCHES, "b10-1");
    assertInReach(button(MESSAGE, "Correct"));
    assertInReach(button(MESSAGE, "Discard to here"));
    browser.screenshot("phone-message");
    browser.click(button(MESSAGE, "Correct"));
    assertThat(browser.isInView("//*[@id='agree']")).isTrue();
    browser.screenshot("phone-correct");
    browser.click(button(Screen.CONFIRM, "Cancel"));
    browser.click(button(MESSAGE, "Close"));
    browser.useDesktop();
  }

  private void assertInReach(String button) {
    Browser.await(button + " in reach")
        .until(
            () -> {
              browser.scrollTo(button);
              return browser.isInView(button);
            });
  }

  private void showsAndClearsTheDead() {
    browser.click(button(DEAD, "Load"));
    browser.awaitText(DEAD, "is empty");
    for (String batchNo : List.of("b10", "b11", "b12")) {
      screen.order(row(BATCHES, batchNo), "Skip");
      browser.awaitText(row(DEAD, batchNo + "-1"), "Skipped by an operator");
    }
    publishRefused();
    topic.producer().publishRaw(new AMQP.BasicProperties(), "nameless".getBytes(UTF_8));
    browser.awaitText(tile("Dead"), "5\n");
    screen.search("refused");
    browser.awaitText(row(FOUND, "refused"), "dead", "batchNo");
    browser.awaitText(DEAD, "5 messages at");
    screen.order(row(DEAD, "refused"), "Redrive");
    browser.awaitText(NOTICE, "1 came back");
    browser.scrollTo(DEAD);
    browser.screenshot("dead");

    browser.click(DEAD + "//a[.='no id']");
    browser.awaitText(MESSAGE + "//pre", "nameless");
    screen.order(MESSAGE, "Delete");
    browser.awaitText(DEAD, "4 messages at");

    screen.open(DEAD, "b10-1");
    screen.order(MESSAGE, "Correct", "edited", "{\"mended\":true}");
    browser.awaitText(NOTICE, "Redrive it");
    browser.awaitText(MESSAGE + "//pre", "mended");
    screen.order(MESSAGE, "Redrive");
    browser.awaitText(NOTICE, "b10-1", "failed again");
    assertThat(topic.callsOf("b10")).last().matches(call -> call.body().contains("mended"));

    screen.order(DEAD, "Delete by reason", "diedOf", "batchNo");
    browser.awaitText(NOTICE, "1 message deleted");
    screen.order(DEAD, "Redrive by reason", "diedOf", "Skipped");
    browser.awaitText(NOTICE, "2 messages sent", "None has come back");
    browser.awaitText(DEAD, "is empty");
  }

  /** Its msgID can be read, but its batchNo cannot. */
  private void publishRefused() {
    topic.producer().publish(new Sent("refused", "x".repeat(2000), "{}"));
  }

  private void saysThatAPauseHoldsOrdersBack() {
    screen.order("//header", "Pause");
    browser.awaitText(NOTICE, "is paused");
    screen.order(row(BATCHES, "b13"), "Retry");
    browser.awaitText(NOTICE, "has not been handled yet", "the topic is paused");
    screen.order(BATCHES, "Retry all");
    browser.awaitText(NOTICE, "will be tried, but the topic is paused");
    screen.order(row(BATCHES, "b13"), "Skip");
    browser.awaitText(NOTICE, "has not been skipped yet", "the topic is paused");
  }

  private void discardsUpToAMessage() {
    screen.open(BATCHES, "b14");
    screen.order(row(TIMELINE, "b14-2"), "Discard to here");
    browser.awaitText(NOTICE, "2 messages discarded");
    screen.order("//header", "Resume");
    browser.awaitText(row(TIMELINE, "b14-3"), "handled");
    assertThat(topic.callsOf("b14")).noneMatch(call -> call.msgId().equals("b14-2"));
  }

  @Test
  void underALeader() {
    NodePlan plan = rig.nodes();
    topic = TestTopic.add(rig, plan);
    plan.set(topic.setting("strategy"), "pinned").set(topic.setting("pinned-ip"), "127.0.0.1");
    plan.set(topic.setting("retry.attempts"), 1).set(topic.setting("retry.max-delay"), "1h");
    plan.set(topic.setting("window"), 5);
    Node standby = plan.copy().set("baton.node.ip", "127.0.0.2").launch("b");
    Node leader = start(plan.set("baton.node.ip", "127.0.0.1"), "a").get(0);
    standby.awaitReady();

    topic.recorder().behave(call -> 500);
    topic.producer().publish(Sent.orders(1, 1, 8));
    browser.awaitText(PROBLEMS, "window of 5 messages is full");
    browser.awaitText(tile("Backlog"), "8\n", "3 in the intake");
    screen.open(BATCHES, "order-1-1");
    browser.awaitText(MESSAGE, "\"step\": 1", "Download");
    assertThat(browser.text("//main")).doesNotContain("Correct", "Discard", "Replay");

    visit(standby);
    browser.awaitText(PROBLEMS, "Open a at 127.0.0.1", "Batches are parked", "window");
    screen.search("order-1");
    browser.awaitText(FOUND, "Only the leader knows");
    browser.screenshot("standby");

    visit(leader);
    browser.click(button(DEAD, "Load"));
    screen.order(row(BATCHES, "order-1"), "Skip");
    browser.awaitText(row(DEAD, "order-1-1"), "Skipped by an operator");
    browser.awaitText(row(BATCHES, "order-1"), "order-1-2", "parked");
    topic.recorder().behave(call -> 200);
    screen.order(BATCHES, "Retry all");
    browser.awaitText(NOTICE, "Retried 1 batch");
    screen.open(DEAD, "order-1-1");
    browser.awaitText(MESSAGE, "dead", "\"step\": 1");
    screen.order(MESSAGE, "Redrive");
    browser.awaitText(NOTICE, "was handled");
    assertThat(topic.recorder().handledIds()).isEqualTo(8);

    browser.enter("//*[@id='pin']/input", "127.0.0.9");
    screen.agree();
    browser.awaitText(PROBLEMS, "No node leads");
    topic.producer().publish(Sent.orders(20, 9, 9));
    browser.awaitText(tile("Backlog"), "20\n");
    browser.awaitText(PROBLEMS, "no node consumes it", "The pin is at 127.0.0.9");
    browser.awaitText("//nav", "held up", "20 in the intake");
    browser.scrollTo(TITLE);
    browser.screenshot("leaderless");
  }

  @Test
  void throughATakeoverALongActAndOutages() {
    NodePlan plan = rig.nodes().ledger(rig.postgres());
    topic = ConsoleRepairs.addTopic(rig, plan);
    TcpProxy broker = plan.proxyBroker();
    TcpProxy database = plan.proxyLedger();
    List<Node> nodes = start(plan, "a", "b");
    topic.recorder().behave(call -> 500);
    topic.producer().publish(Sent.step("stuck", 1));
    browser.awaitText(row(BATCHES, "stuck"), "parked");
    List<Call> calls = topic.callsOf("stuck");
    Node failed = nodes.get(calls.get(calls.size() - 1).node().equals("a") ? 0 : 1);
    Node heir = nodes.get(1 - nodes.indexOf(failed));
    failed.kill();
    visit(heir);
    browser.awaitText(row(BATCHES, "stuck") + "/td[@data-label='Owner']/span", heir.id());
    browser.awaitText(row(BATCHES, "stuck"), "failed on " + failed.id());

    showsProgress(new Api(heir, topic.name()), database);

    browser.usePhone();
    browser.scrollTo(DEAD);
    broker.cut();
    browser.awaitText(TROUBLE, "The broker is unavailable");
    assertThat(browser.text(LINK)).doesNotContain("Live");
    database.cut();
    browser.awaitText(TROUBLE, "The broker is unavailable", "The database is unavailable");
    assertThat(browser.run("scrollY > 0")).isEqualTo(true);
    assertThat(browser.isInView(TROUBLE)).isTrue();
    browser.screenshot("outage");
    broker.heal();
    database.heal();
    browser.awaitText(LINK, "Live");
  }

  /** A slow database makes the replay last for some of the console's polls. */
  private void showsProgress(Api api, TcpProxy database) {
    topic.recorder().behave(call -> call.msgId().equals("stuck-1") ? 500 : 200);
    topic.producer().publish(Sent.orders(50, 1, 60));
    api.awaitCount("handled", 3000);
    browser.click(button("//header", "Replay"));
    database.delay(Duration.ofMillis(100));
    screen.agree();
    browser.awaitText(ACTS, "replay", "done so far");
    browser.screenshot("progress");
    database.delay(Duration.ZERO);
    browser.awaitText(NOTICE, "3,000 messages queued for replay");
  }

  /** Starts the nodes and the browser side by side, and opens the first node's page. */
  private List<Node> start(NodePlan plan, String... ids) {
    List<Node> nodes = List.of(ids).stream().map(plan::launch).toList();
    browser = new Browser(rig);
    screen = new Screen(browser);
    nodes.forEach(Node::awaitReady);
    visit(nodes.get(0));
    return nodes;
  }

  private void visit(Node node) {
    browser.open(node.uri("/#" + topic.name()));
  }
}
