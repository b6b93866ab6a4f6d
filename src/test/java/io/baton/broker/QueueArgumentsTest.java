package io.baton.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.broker.QueueArguments.Difference;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** RabbitMQ 3.10, 3.13 and 4.2 word these refusals alike. */
class QueueArgumentsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          x-max-length             | '20' but current is '500'                                       | 500
          x-max-length             | the value '20' of type 'long' but current is none               |
          x-max-length-bytes       | none but current is the value '4294967296' of type 'long'       | 4294967296
          x-overflow               | 'drop-head' but current is 'reject-publish'                     | reject-publish
          x-dead-letter-exchange   | none but current is the value '' of type 'longstr'              | ""
          x-single-active-consumer | the value 'true' of type 'bool' but current is none             |
          """)
  void readsWhatTheQueueHas(String name, String received, String current) {
    assertThat(QueueArguments.difference(reply(name, received)))
        .hasValue(new Difference(name, current));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "PRECONDITION_FAILED - invalid arg 'x-max-length' for queue 'q' in vhost '/': {value_negative,-1}",
        "PRECONDITION_FAILED - inequivalent arg 'x-max-length' for queue 'q' in vhost '/': received '2' but current is '50..."
      })
  void guessesNothingFromAnotherOrACutOffReply(String reply) {
    assertThat(QueueArguments.difference(reply)).isEmpty();
  }

  @Test
  void adoptsTheQueuesValueWithItsType() {
    Map<String, Object> arguments = new HashMap<>(Map.of("x-max-length", 20L));

    assertThat(new Difference("x-max-length", null).adopt(arguments))
        .isEqualTo("none in place of 20");
    assertThat(new Difference("x-max-length-bytes", "4294967296").adopt(arguments))
        .isEqualTo("4294967296 in place of none");
    assertThat(new Difference("x-overflow", "drop-head").adopt(arguments))
        .isEqualTo("drop-head in place of none");

    assertThat(arguments)
        .isEqualTo(Map.of("x-max-length-bytes", 1L << 32, "x-overflow", "drop-head"));
  }

  private static String reply(String name, String received) {
    return "PRECONDITION_FAILED - inequivalent arg '%s' for queue 'baton.orders.in' in vhost '/': received %s"
        .formatted(name, received);
  }
}
