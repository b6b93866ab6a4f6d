package io.baton.cluster.claim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.ledger.model.Member;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RendezvousHashTest {
  private static final List<String> BATCHES =
      IntStream.range(0, 3000).mapToObj(i -> "order-" + i).toList();

  private static RendezvousHash of(int members) {
    return new RendezvousHash(
        IntStream.rangeClosed(1, members).mapToObj(i -> new Member(i, "node-" + i, "")).toList());
  }

  @Test
  void sharesAreEven() {
    assertThat(
            BATCHES.stream()
                .collect(
                    Collectors.groupingBy(batch -> of(3).owner(batch, 0), Collectors.counting())))
        .hasSize(3)
        .allSatisfy((member, count) -> assertThat(count).isBetween(900L, 1100L));
  }

  @Test
  void aJoinerTakesFromTheOthersAndNothingElseMoves() {
    assertThat(BATCHES)
        .allSatisfy(batch -> assertThat(of(4).owner(batch, 0)).isIn(4L, of(3).owner(batch, 0)));
  }

  @Test
  void anAvoidedMemberGetsABatchOnlyWhenItIsAlone() {
    assertThat(BATCHES).noneMatch(batch -> of(3).owner(batch, 2) == 2);
    assertThat(of(1).owner("order-1", 1)).isOne();
  }
}
