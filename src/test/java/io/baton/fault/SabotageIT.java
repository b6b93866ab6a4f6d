package io.baton.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.demo.Database;
import io.baton.demo.Recorder;
import io.baton.demo.Sent;
import io.baton.fault.Findings.Rule;
import io.baton.rig.Node;
import io.baton.rig.NodePlan;
import io.baton.rig.Rig;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A checker that cannot fail proves nothing. These nodes are broken, and it must say so. */
@Tag("all")
@Tag("long")
class SabotageIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void withoutFencingAThawedNodeIsCaught() throws Exception {
    Recorder handler = rig.recorder();
    CountDownLatch frozen = new CountDownLatch(1);
    handler.behave(
        call -> {
          frozen.await();
          return 200;
        });
    NodePlan plan = rig.nodes().ledger(rig.postgres()).handler(handler).set("baton.lease", "4s");
    Node broken = plan.copy().jvmOption(Sabotage.noFencing().jvmOption(rig)).launch("broken");
    plan.start("sound");
    broken.awaitReady();
    Publisher publisher = new Publisher(rig, List.of(rig.broker()));
    publisher.publish(Sent.orders(40, 1, 5));
    Rig.await("every order in the handler").until(() -> handler.calls().size() >= 40);

    broken.freeze();
    long from = System.nanoTime();
    frozen.countDown();
    Rig.awaitVerdict(publisher.confirmed(), handler);
    List<Freeze> freezes = List.of(new Freeze("broken", from, System.nanoTime()));
    assertThat(Checker.check(History.of(publisher, handler, freezes)))
        .matches(Findings::promisesKept);
    int before = handler.handled().size();
    broken.thaw();
    Rig.await("a call from the thawed node").until(() -> handler.handled().size() > before);

    Findings findings = Checker.check(History.of(publisher, handler, freezes));
    assertThat(findings.promisesKept()).isFalse();
    assertThat(findings.brokenRules()).containsExactly(Rule.EPOCHS_NEVER_FALL);
  }

  @Test
  void withoutDeduplicationASecondDeliveryIsCaught() throws Exception {
    Recorder handler = rig.recorder();
    Database ledger = rig.postgres();
    String sabotage = Sabotage.noDeduplication().jvmOption(rig);
    rig.nodes().ledger(ledger).handler(handler).jvmOption(sabotage).start("broken");
    // The key is the second line of defence: it would refuse the duplicate.
    ledger.execute("ALTER TABLE baton_message DROP CONSTRAINT baton_message_pkey");
    Publisher publisher = new Publisher(rig, List.of(rig.broker()));
    publisher.publish(Sent.orders(1, 1, 3));
    Rig.await("all three finished")
        .until(() -> ledger.number("SELECT sum(handled) FROM baton_tally") == 3);
    assertThat(Checker.check(History.of(publisher, handler, List.of())))
        .matches(Findings::promisesKept);

    publisher.publish(Sent.orders(1, 3, 3));
    Rig.await("the duplicate handled").until(() -> handler.handled().size() > 3);

    Findings findings = Checker.check(History.of(publisher, handler, List.of()));
    assertThat(findings.promisesKept()).isFalse();
    assertThat(findings.brokenRules()).contains(Rule.A_REPEAT_HAS_A_HIGHER_EPOCH);
  }
}
