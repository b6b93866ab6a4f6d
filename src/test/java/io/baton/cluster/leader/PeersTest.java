package io.baton.cluster.leader;

import static io.baton.cluster.leader.Pulses.pulse;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PeersTest {
  private static final long SECOND = Duration.ofSeconds(1).toNanos();

  private final Peers peers = new Peers(Duration.ofSeconds(10));

  @Test
  void aNodeIsLiveUntilItHasBeenSilentForALease() {
    peers.hear(pulse("a", 1, true, 0, 1), 0);
    peers.hear(pulse("b", 1, true, 0, 1), 5 * SECOND);

    assertThat(peers.live(10 * SECOND)).map(Pulse::node).containsOnly("a", "b");
    assertThat(peers.live(10 * SECOND + 1)).map(Pulse::node).containsOnly("b");
  }

  @Test
  void aWillEndsANodeAtOnceAndOnlyANewWillBringsItBack() {
    peers.hear(pulse("a", 1, true, 0, 1), 0);
    peers.willFired("a", 1);
    assertThat(peers.live(0)).isEmpty();

    peers.hear(pulse("a", 2, true, 0, 1), 0);
    assertThat(peers.live(0)).as("after a pulse that the will overtook").isEmpty();

    peers.hear(pulse("a", 3, true, 0, 2), 0);
    peers.willFired("a", 1);
    assertThat(peers.live(0)).hasSize(1);
  }

  @Test
  void anOvertakenPulseChangesNothing() {
    Pulse later = pulse("a", 2, true, 7, 1);
    peers.hear(later, 0);

    assertThat(peers.hear(pulse("a", 1, false, 0, 1), 0)).isFalse();
    assertThat(peers.live(0)).containsExactly(later);
    assertThat(peers.quiet(0).nanoTime()).isEqualTo(SECOND);
  }

  /** Or two nodes that take no work would answer each other's pulses without a pause. */
  @Test
  void onlyAChangeIsNews() {
    peers.hear(pulse("a", 1, true, 0, 1), 0);

    assertThat(peers.hear(pulse("a", 2, false, 0, 1), 0)).isTrue();
    assertThat(peers.hear(pulse("a", 3, false, 0, 1), 0)).isFalse();
  }

  /** A will says that a connection has ended, and not that the process has. */
  @Test
  void aSuccessorWaitsASecondFromTheLastSignOfWorkEvenAfterAWill() {
    peers.hear(pulse("a", 1, true, 7, 1), 0);
    peers.leading("a", 7, 2 * SECOND);
    peers.willFired("a", 1);

    assertThat(peers.quiet(2 * SECOND + 5).nanoTime()).isEqualTo(3 * SECOND);
  }

  @Test
  void aLeaderThatHasAbdicatedIsNotWaitedFor() {
    peers.hear(pulse("a", 1, true, 7, 1), 0);
    peers.hear(pulse("a", 2, true, 0, 1), 5);

    assertThat(peers.quiet(5).nanoTime()).isEqualTo(5);
  }

  @Test
  void epochsRiseWhateverTheClocksSay() {
    assertThat(peers.nextEpoch(1000)).isEqualTo(1000);
    assertThat(peers.nextEpoch(900)).isEqualTo(1001);
    peers.hear(pulse("a", 1, true, 5000, 1), 0);
    assertThat(peers.nextEpoch(1100)).isEqualTo(5001);
  }
}
