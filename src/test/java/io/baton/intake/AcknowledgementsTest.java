package io.baton.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AcknowledgementsTest {
  @Test
  void inAnyOrderTheBrokerForgetsExactlyWhatIsSettled() {
    Random random = new Random(7);
    for (int round = 0; round < 200; round++) {
      TreeSet<Long> atBroker = new TreeSet<>();
      Acknowledgements acknowledgements =
          new Acknowledgements(
              (tag, andAllBefore) -> {
                assertThat(atBroker.remove(tag)).as("an unknown tag closes the channel").isTrue();
                if (andAllBefore) {
                  atBroker.headSet(tag).clear();
                }
              });
      // Delivered, and still on their way through the storer.
      LongStream.rangeClosed(1, 60).forEach(atBroker::add);
      Set<Long> unsettled = new HashSet<>(atBroker);
      List<Long> held = new ArrayList<>();
      for (long next = 1; !unsettled.isEmpty(); ) {
        for (int more = random.nextInt(8); more > 0 && next <= 60; more--) {
          held.add(next);
          acknowledgements.expect(next++);
        }
        Collections.shuffle(held, random);
        List<Long> finished = held.subList(0, random.nextInt(held.size() + 1));

        acknowledgements.settle(finished);

        finished.forEach(unsettled::remove);
        finished.clear();
        assertThat(atBroker).isEqualTo(unsettled);
      }
    }
  }

  @Test
  void aRunWithNothingOpenBeforeItTakesOneCall() {
    List<String> calls = new ArrayList<>();
    Acknowledgements acknowledgements =
        new Acknowledgements((tag, all) -> calls.add(tag + " " + all));
    LongStream.rangeClosed(1, 5).forEach(acknowledgements::expect);

    acknowledgements.settle(List.of(2L, 5L, 3L, 1L));

    assertThat(calls).containsExactly("3 true", "5 false");
  }
}
