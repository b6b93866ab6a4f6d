package io.baton.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutingKeysTest {
  @ParameterizedTest
  @CsvSource({
    "order.*.paid,order.7.paid,true",
    "order.*.paid,order.paid,false",
    "order.*.paid,order.7.8.paid,false",
    "order.#,order,true",
    "#.paid,order.7.paid,true",
    "#.paid,order.7.unpaid,false",
    "a.#.b.#,a.b.b,true",
    "order*,orders,false"
  })
  void matchesAsATopicExchangeDoes(String pattern, String key, boolean matches) {
    assertThat(RoutingKeys.matches(pattern, key)).isEqualTo(matches);
  }
}
