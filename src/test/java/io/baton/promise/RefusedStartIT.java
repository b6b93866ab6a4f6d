package io.baton.promise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A mistake that waiting cannot mend gives one message, no stack trace, and exit status 1. */
@Tag("all")
class RefusedStartIT {
  private static final String WRONG = "not-the-password";

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void wrongBrokerPassword() {
    Node node = twoTopics().set("spring.rabbitmq.password", WRONG).launch("a");

    assertRefused(node, "The broker refuses the user", "spring.rabbitmq.password");
  }

  @Test
  void wrongDatabasePassword() {
    Database ledger = rig.postgres();
    assumeFalse(ledger.password().isEmpty(), "The named server asks for no password.");
    Node node = twoTopics().ledger(new Database(ledger.url(), ledger.user(), WRONG)).launch("a");

    assertRefused(node, "The database refuses Baton", "spring.datasource.url");
  }

  @Test
  void handlerThatNamesNoRoute() {
    Node node = rig.nodes().topic("handler", "direct:nowhere").launch("a");

    assertRefused(node, "names no route", "baton.topics." + rig.topic() + ".handler");
  }

  @Test
  void nodesThatClashWithALiveOneLeaveItAtWork() {
    Database ledger = rig.postgres();
    Node live = rig.nodes().ledger(ledger).handler(rig.recorder()).start("a");
    rig.producer().publish(Sent.orders(10, 1, 5));

    Node twin =
        rig.nodes().ledger(ledger).handler(rig.recorder()).set("baton.lease", "2s").launch("a");
    Node stranger = rig.nodes().handler(rig.recorder()).launch("b");

    assertAll(
        () -> assertRefused(twin, "Another live process has the node id", "baton.node.id"),
        () -> assertRefused(stranger, "on another ledger", "spring.datasource.url"));
    rig.producer().publish(Sent.orders(10, 6, 10));
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(rig.recorder().handledByNode()).containsOnlyKeys("a");
    assertThat(live.isReady()).isTrue();
  }

  /** Both topics meet the mistake, and still it must be reported once. */
  private NodePlan twoTopics() {
    return rig.nodes()
        .topic("handler", "log:one")
        .set("baton.topics." + rig.newTopic() + ".handler", "log:two");
  }

  private static void assertRefused(Node node, String problem, String cure) {
    assertThat(node.awaitExit()).as("exit status").isOne();
    assertThat(node.log())
        .containsOnlyOnce(problem)
        .contains(cure)
        .doesNotContain("\tat ", "Caused by:", WRONG);
  }
}
