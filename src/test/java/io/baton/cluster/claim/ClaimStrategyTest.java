package io.baton.cluster.claim;

import static io.baton.rig.Eventually.PATIENCE;
import static io.baton.rig.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;

import io.baton.broker.NoticePublisher;
import io.baton.broker.Will;
import io.baton.cluster.NodeIdentity;
import io.baton.cluster.Strategy;
import io.baton.ledger.Leases;
import io.baton.ledger.Roster;
import io.baton.ledger.model.Member;
import io.baton.rig.CoreFixture;
import io.baton.support.Deadline;
import io.baton.support.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;
import org.springframework.dao.RecoverableDataAccessException;

class ClaimStrategyTest extends CoreFixture {
  /** No lease runs out during a test. */
  private static final NodeIdentity SELF =
      new NodeIdentity("self", "10.0.0.1", "this process", Duration.ofDays(1));

  private final AtomicInteger looks = new AtomicInteger();

  /** Runs whenever the strategy is about to read the leases. */
  private volatile Runnable beforeLook = () -> {};

  private Strategy.Parts parts;
  private Strategy strategy;

  private void start(Processor handler) throws Exception {
    Leases leases = spy(DATABASE.leases());
    doAnswer(
            call -> {
              looks.incrementAndGet();
              beforeLook.run();
              return call.callRealMethod();
            })
        .when(leases)
        .rolls(any());
    Engines engines = engines(handler);
    parts =
        new ClaimStrategy(
                SELF,
                ledger,
                engines.factory(),
                mock(Will.class),
                new LeaseKeeper(leases, SELF.process(), ledger.outage(), scheduler),
                scheduler,
                fatal)
            .parts(mock(NoticePublisher.class));
    strategy = parts.strategy();
    closeAfterwards(() -> strategy.stop(Deadline.now()));
    strategy.start(() -> {});
  }

  private List<Member> members() {
    return ledger.roster().leases().stream().map(Roster.Lease::member).toList();
  }

  @Test
  void joinsHandlesWhatWaitsAndLeavesAtACleanStop() throws Exception {
    store("a1");
    start(exchange -> {});
    awaitHandled("a1");
    assertThat(members()).map(Member::nodeId).containsExactly("self");
    await().until(() -> strategy.wantsIntake() && strategy.whyNotReady().isEmpty());
    strategy.stop(Deadline.in(PATIENCE));
    assertThat(members()).isEmpty();
    assertThat(strategy.wantsIntake()).isFalse();
  }

  @Test
  void joinsAgainWhenExpelledButOnlyAfterItsLastCallHasEnded() throws Exception {
    Semaphore exit = new Semaphore(0);
    store("a1", "a2");
    start(exchange -> exit.acquireUninterruptibly());
    closeAfterwards(() -> exit.release(10));
    await().until(exit::hasQueuedThreads);
    Member expelled = members().get(0);
    ledger.roster().leave(expelled);
    await().until(() -> !strategy.wantsIntake());
    int before = looks.get();
    await().until(() -> looks.get() >= before + 2);
    assertThat(members()).isEmpty();
    exit.release(10);
    awaitHandled("a2");
    assertThat(members()).hasSize(1).doesNotContain(expelled);
    assertThat(calls).containsExactly("a1", "a1", "a2");
  }

  @Test
  void expelsOnlyTheSilentMemberWhoseWillHasFiredAndTakesItsBatch() throws Exception {
    Member gone = join("gone");
    Member slow = join("slow");
    Member reconnected = join("reconnected");
    ledger.roster().tell(gone, 1, true);
    ledger.roster().tell(slow, 1, false);
    ledger.roster().tell(reconnected, 2, false);
    store("a1");
    claim(gone, "a");
    start(exchange -> {});
    parts.notices().willFired("reconnected", 1);
    parts.notices().willFired("gone", 1);
    awaitHandled("a1");
    assertThat(members()).map(Member::nodeId).containsExactly("slow", "reconnected", "self");
  }

  @Test
  void refusesToRunWhileAnotherProcessRenewsALeaseWithItsId() throws Exception {
    Member twin = join("self");
    beforeLook = () -> DATABASE.leases().renew("self", List.of(ledger));
    start(exchange -> {});
    await().until(() -> !fatal.all().isEmpty());
    assertThat(fatal.all().remove(0))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Another live process");
    assertThat(members()).containsExactly(twin);
    assertThat(strategy.wantsIntake()).isFalse();
  }

  @Test
  void replacesASilentProcessWithItsIdWithoutWaitingForTheLease() throws Exception {
    Member earlier = join("self");
    start(exchange -> {});
    await().until(strategy::wantsIntake);
    assertThat(members()).hasSize(1).doesNotContain(earlier);
  }

  @Test
  void givesUpTheIntakeButNotItsMembershipWhileTheDatabaseIsAway() throws Exception {
    start(exchange -> {});
    await().until(strategy::wantsIntake);
    List<Member> before = members();
    beforeLook =
        () -> {
          throw new RecoverableDataAccessException("no connection");
        };
    await().until(() -> !strategy.wantsIntake());
    beforeLook = () -> {};
    await().until(strategy::wantsIntake);
    assertThat(members()).isEqualTo(before);
  }
}
