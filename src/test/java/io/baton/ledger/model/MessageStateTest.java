package io.baton.ledger.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MessageStateTest {
  /** Release 0.1 looks a code up in this list, and throws if it is past the end. */
  private static final List<String> IN_RELEASE = List.of("WAITING", "HANDLED", "DEAD", "EARLY");

  @Test
  void aNodeOfTheReleaseCanReadEveryState() {
    assertThat(MessageState.values())
        .extracting(state -> IN_RELEASE.get(state.code()))
        .containsExactly("WAITING", "WAITING", "DEAD", "EARLY", "HANDLED");
  }
}
