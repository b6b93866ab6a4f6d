package io.baton.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void theSeedAloneDecides() {
    List<Fault> faults = Schedule.of(7, false).limit(200).toList();

    assertThat(Schedule.of(7, false).limit(200).toList()).isEqualTo(faults);
    assertThat(Schedule.of(8, false).limit(200).toList()).isNotEqualTo(faults);
  }

  @Test
  void aRunBeginsWithOneFaultOfEachKindThatItsBrokerAllows() {
    assertThat(Schedule.of(7, false).limit(11).map(Fault::kind))
        .hasSameElementsAs(EnumSet.complementOf(EnumSet.of(Kind.CLUSTER_MEMBER_LOSS)));
    assertThat(Schedule.of(7, true).limit(11).map(Fault::kind))
        .hasSameElementsAs(EnumSet.complementOf(EnumSet.of(Kind.BROKER_RESTART)));
  }
}
