package io.baton.lane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.spy;

import io.baton.ledger.Claims;
import io.baton.ledger.LedgerRetry;
import io.baton.rig.CoreFixture;
import io.baton.support.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.RecoverableDataAccessException;

/** The test's thread takes every step, so nothing happens between two of them. */
class ClaimManagerTest extends CoreFixture implements Lanes.Needs {
  private final FakeTenure tenure = new FakeTenure(join("self"));
  private final Lanes lanes = new Lanes(tenure, MemoryBudget.of(1 << 20, 1), 1, this);
  private final List<Lane> loading = new ArrayList<>();
  private ClaimManager claims;

  @BeforeEach
  void start() throws InterruptedException {
    ledger = spy(ledger);
    manage(Duration.ofDays(1));
    claims.step(); // The first step always makes a pass.
  }

  private void manage(Duration linger) {
    var retry = new LedgerRetry(ledger, new TenureRetryPolicy(tenure));
    claims = new ClaimManager(tenure, ledger, retry, lanes, linger, () -> {});
  }

  @Override
  public void run(Lane lane) {}

  @Override
  public void load(Lane lane) {
    loading.add(lane);
  }

  @Override
  public void wake(Lane lane, Duration after) {}

  @Override
  public void release(String batch, Lanes.Left left) {
    claims.release(batch, left);
  }

  private void storeBatches(int count) {
    store(heads("b", count));
  }

  private void sweep() throws InterruptedException {
    claims.sweep(true);
    Duration pause;
    do {
      pause = claims.step();
    } while (pause.isZero());
  }

  @Test
  void claimsTheAnnouncedBatchesThatAreWantedAndFreeAndHaveWork() throws InterruptedException {
    store("mine1", "unwanted1", "taken1");
    claim(join("peer"), "taken");
    tenure.wanted = (batch, avoid) -> !batch.equals("unwanted");
    assertThat(claims.claimAnnounced(List.of("mine", "unwanted", "taken", "drained")))
        .containsExactly("drained");
    assertThat(lanes.batches()).containsExactly("mine");
    assertThat(claimsOf("self")).containsExactly("mine");
    assertThat(loading).as("Its messages come with the announcement").isEmpty();
  }

  @Test
  void aSweepTakesUpUnannouncedBatchesPageByPageUntilNoLaneIsLeft() throws InterruptedException {
    storeBatches(lanes.capacity() + 1);
    sweep();
    assertThat(loading).hasSize(lanes.capacity());
    store("late1");
    claims.claimAnnounced(List.of("late"));
    assertThat(claimsOf("self")).hasSize(lanes.capacity());
  }

  @Test
  void aSweepHasAnIdleLaneLookForWhatWasNotAnnounced() throws InterruptedException {
    store("a1");
    claims.claimAnnounced(List.of("a"));
    sweep();
    assertThat(loading).map(lane -> lane.batch).containsExactly("a");
  }

  @Test
  void releasesAHandedOverBatchInTheNextStepAndNudgesTheOthers() throws InterruptedException {
    store("a1");
    claims.claimAnnounced(List.of("a"));
    long nudges = ledger.roster().roll().nudges();
    tenure.wanted = (batch, avoid) -> false;
    lanes.rebalance();
    assertThat(claimsOf("self")).containsExactly("a");
    claims.step();
    assertThat(claimsOf("self")).isEmpty();
    assertThat(ledger.roster().roll().nudges()).isEqualTo(nudges + 1);
  }

  @Test
  void releasesABatchThatHasBeenIdleForLongerThanItMayLinger() throws InterruptedException {
    manage(Duration.ofDays(-1));
    store("a1");
    claims.claimAnnounced(List.of("a"));
    assertThat(claimsOf("self")).containsExactly("a");
    tenure.wanted = (batch, avoid) -> false; // Otherwise the sweep would claim it again.
    claims.step();
    assertThat(claimsOf("self")).isEmpty();
  }

  @Test
  void aPendingReleaseDoesNotTakeTheClaimOfALaneThatHasOpenedAgain() throws InterruptedException {
    store("a1");
    claims.claimAnnounced(List.of("a"));
    lanes.makeRoom(lanes.capacity());
    assertThat(lanes.size()).isZero();
    claims.claimAnnounced(List.of("a"));
    claims.step();
    assertThat(lanes.batches()).containsExactly("a");
    assertThat(claimsOf("self")).containsExactly("a");
  }

  @Test
  void releasesAClaimWhoseAnswerWasLostIfItGetsNoLane() throws InterruptedException {
    store("a1");
    Claims table = spy(ledger.claims());
    doReturn(table).when(ledger).claims();
    doAnswer(
            call -> {
              call.callRealMethod();
              tenure.wanted = (batch, avoid) -> false;
              throw new RecoverableDataAccessException("The answer was lost");
            })
        .doCallRealMethod()
        .when(table)
        .claim(any(), any(), any(), any());
    claims.claimAnnounced(List.of("a"));
    assertThat(lanes.size()).isZero();
    assertThat(claimsOf("self")).containsExactly("a");
    claims.step();
    assertThat(claimsOf("self")).isEmpty();
  }

  @Test
  void aFencedClaimEndsTheTenureAndOpensNoLane() {
    store("a1");
    ledger.roster().leave(tenure.member());
    assertThatThrownBy(() -> claims.claimAnnounced(List.of("a"))).isInstanceOf(TenureEnded.class);
    assertThat(tenure.hasEnded()).isTrue();
    assertThat(lanes.size()).isZero();
  }
}
