package io.baton.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.ledger.model.Member;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What nodes share about their handlers: who is down, loans, and the slots of a rate. */
abstract class HandlersContract extends DeadCopiesContract {
  private HandlerStates.State firstState() {
    return ledger.roster().roll().leases().get(0).handler();
  }

  @Test
  void aMemberThatAsksIsLentOneBatch() {
    Member member = join("a");
    String batch = "größe-😀".repeat(30);
    assertThat(firstState()).isEqualTo(new HandlerStates.State(false, false, null));
    assertThat(ledger.handlers().lend(batch, member.id())).isFalse();

    ledger.handlers().tell(member, true, true);
    assertThat(ledger.handlers().lend(batch, member.id())).isTrue();
    assertThat(ledger.handlers().lend("other", member.id())).isFalse();
    assertThat(firstState()).isEqualTo(new HandlerStates.State(true, false, batch));

    ledger.handlers().tell(member, true, false);
    assertThat(firstState().loan()).isNull();
  }

  @Test
  void aJoinRemovesTheStatesOfThoseThatHaveGone() {
    join("a");
    ledger.roster().leave(join("b"));
    join("c");
    assertThat(server.number("SELECT count(*) FROM baton_handler")).isEqualTo(2);
  }

  @Test
  void blocksFollowEachOtherUntilAHigherRateCutsTheWaitShort() {
    Duration hour = Duration.ofHours(1);
    CallSlots other = node().open("orders", "claim", null).slots();
    assertThat(ledger.slots().reserve(hour, hour)).isNegative();
    assertThat(other.reserve(hour, hour)).isBetween(Duration.ofMinutes(59), hour);
    assertThat(ledger.slots().reserve(hour, hour)).isGreaterThan(Duration.ofMinutes(119));
    assertThat(other.reserve(Duration.ofMillis(20), Duration.ofMillis(100)))
        .isLessThanOrEqualTo(Duration.ofSeconds(10));
  }
}
