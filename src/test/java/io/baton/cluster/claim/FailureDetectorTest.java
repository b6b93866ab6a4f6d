package io.baton.cluster.claim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.ledger.Roster.Lease;
import io.baton.ledger.model.Member;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailureDetectorTest {
  private final FailureDetector silence = new FailureDetector(Duration.ofSeconds(10));
  private long millis;

  private static Lease lease(long beats, long ageMillis, long will) {
    return new Lease(new Member(1, "b", "10.0.0.2"), "p", beats, ageMillis, will, true, null);
  }

  /** Looks every 100 ms at a lease that does not change, and returns when it became overdue. */
  private long overdueAfter(Lease lease) {
    long start = millis;
    while (silence
        .overdue(List.of(lease), MILLISECONDS.toNanos(millis), other -> false)
        .isEmpty()) {
      millis += 100;
    }
    return millis - start;
  }

  private void look(Lease lease) {
    assertThat(silence.overdue(List.of(lease), MILLISECONDS.toNanos(millis), other -> false))
        .isEmpty();
  }

  @Test
  void aSilentMemberHasItsWholeLease() {
    assertThat(overdueAfter(lease(1, 0, 1))).isEqualTo(10_100);
  }

  @Test
  void aFiredWillLeavesOneSecond() {
    silence.willFired("p", 1);
    assertThat(overdueAfter(lease(1, 0, 1))).isEqualTo(1100);
  }

  @Test
  void aMemberThatHoldsANewWillIsSuspectNoMore() {
    silence.willFired("p", 1);
    assertThat(overdueAfter(lease(1, 0, 2))).isEqualTo(10_100);
  }

  @Test
  void timeInWhichThisNodeCouldNotLookDoesNotCount() {
    look(lease(1, 0, 1));
    silence.outage();
    millis += 60_000;
    assertThat(overdueAfter(lease(1, 60_000, 1))).isEqualTo(10_100);
  }

  @Test
  void timeInWhichThisNodeWasFrozenDoesNotCount() {
    look(lease(1, 0, 1));
    millis += 60_000;
    assertThat(overdueAfter(lease(1, 60_000, 1))).isEqualTo(10_100);
  }

  @Test
  void aNewNodeWatchesALongDeadMemberOnlyBriefly() {
    assertThat(overdueAfter(lease(1, 3_600_000, 1))).isEqualTo(2100);
  }
}
