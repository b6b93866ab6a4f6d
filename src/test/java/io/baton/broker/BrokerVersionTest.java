package io.baton.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.support.Refusal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerVersionTest {
  @ParameterizedTest
  @CsvSource({
    "3.13.7,,9,false",
    "4.2.5,,0,false",
    "4.2.5,4,5,true",
    "4.3.0,,0,true",
    "4.3.0,,4,false",
    "4.3.0,31,99,false"
  })
  void knowsWhichPrioritiesAreRankedApart(
      String version, Integer one, Integer other, boolean apart) {
    BrokerVersion broker = new BrokerVersion(version);
    assertThat(broker.rank(one) != broker.rank(other)).isEqualTo(apart);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.9.29", "3.8.2", "3.1.5", "2.10.0", "3.9.0-rc.1"})
  void refusesABrokerBefore310(String version) {
    assertThatThrownBy(() -> Broker.requireVersion(version))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("RabbitMQ " + version);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.10.0", "3.13.7", "4.0.0-beta.1", "4.2.5", "10.0", "null", ""})
  void takesALaterOrAnUnknownVersion(String version) {
    assertThatNoException().isThrownBy(() -> Broker.requireVersion(version));
  }
}
