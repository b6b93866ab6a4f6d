package io.baton.broker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ConfirmsTest {
  @Test
  void anAnswerForManyLeavesEarlierAnswersAsTheyWere() {
    Confirms confirms = new Confirms(10);
    confirms.handleAck(9, true);
    confirms.handleNack(11, false);
    confirms.handleAck(12, true);
    confirms.handleAck(14, false);
    confirms.handleNack(15, true);
    assertThat(confirms.taken().stream()).containsExactly(0, 2, 4);
  }
}
