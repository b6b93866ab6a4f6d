package io.baton.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final List<Kind> KINDS = List.of(Kind.values());

  @Test
  void theSeedAloneDecides() {
    List<Fault> faults = Schedule.of(7, KINDS).limit(200).toList();

    assertThat(Schedule.of(7, KINDS).limit(200).toList()).isEqualTo(faults);
    assertThat(Schedule.of(8, KINDS).limit(200).toList()).isNotEqualTo(faults);
  }

  @Test
  void aRunBeginsWithOneFaultOfEachKind() {
    assertThat(Schedule.of(7, KINDS).limit(KINDS.size()).map(Fault::kind)).hasSameElementsAs(KINDS);
  }
}
