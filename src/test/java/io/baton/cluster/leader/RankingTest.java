package io.baton.cluster.leader;

import static io.baton.cluster.leader.Pulses.node;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whom lowest-ip chooses. */
class RankingTest {
  @ParameterizedTest
  @CsvSource({
    "10.0.0.9, 10.0.0.10",
    "10.0.0.20, 10.0.0.100",
    "9.255.255.255, 10.0.0.0",
    "10.0.0.127, 10.0.0.128",
    "10.0.0.1, 192.168.0.1",
    "fd00::9, fd00::10",
    "fd00::a, FD00::B",
    "fd00::ffff, fd00::1:0",
    "2001:db8::1, [fd00::1]",
    "255.255.255.255, ::1",
    "::ffff:10.0.0.9, 10.0.0.10"
  })
  void addressesCompareAsNumbers(String lower, String higher) {
    assertThat(chosen(node("z", lower, true, false), node("a", higher, true, false)))
        .isEqualTo("z");
  }

  @Test
  void ofTwoNodesOnOneAddressBothChooseTheSame() {
    assertThat(chosen(node("b", "fd00::1", true, true), node("a", "fd00:0::0:1", true, true)))
        .isEqualTo("a");
  }

  @Test
  void nobodyIsChosenFromAnEmptyList() {
    assertThat(LowestIpChoice.lowest(List.of())).isEmpty();
  }

  @Test
  void onlyAListedNodeUnseatsALeader() {
    Pulse leader = node("leader", "10.0.0.10", true, true);

    assertThat(chosen(leader, node("joiner", "10.0.0.9", false, false))).isEqualTo("leader");
    assertThat(chosen(leader, node("joiner", "10.0.0.9", true, false))).isEqualTo("joiner");
  }

  @Test
  void aLeaderThatIsNotListedStays() {
    assertThat(chosen(node("leader", "10.0.0.9", false, true), node("b", "10.0.0.10", true, false)))
        .isEqualTo("leader");
  }

  @Test
  void whereNobodyLeadsNoListIsNeeded() {
    assertThat(chosen(node("a", "10.0.0.100", true, false), node("b", "10.0.0.10", false, false)))
        .isEqualTo("b");
  }

  /** Each node has the list in another order. */
  private static String chosen(Pulse... candidates) {
    List<Pulse> reversed = new ArrayList<>(List.of(candidates));
    Collections.reverse(reversed);
    Pulse chosen = LowestIpChoice.lowest(List.of(candidates)).orElseThrow();
    assertThat(LowestIpChoice.lowest(reversed)).contains(chosen);
    return chosen.node();
  }
}
