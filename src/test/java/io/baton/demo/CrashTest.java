package io.baton.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CrashTest {
  private final Crash crash = new Crash("dead", 100);

  @Test
  void pauseLastsUntilTheLastOfItsBatchesGoesOn() {
    List<Call> calls =
        List.of(
            call("a-1", "dead", 1, 10),
            call("b-1", "dead", 1, 20),
            call("c-1", "live", 1, 30),
            call("a-2", "live", 2, 130),
            call("b-1", "live", 2, 150),
            call("c-2", "live", 1, 900));
    assertThat(crash.pause(calls)).contains(Duration.ofNanos(50));
    assertThat(crash.pause(calls.subList(0, 3))).isEmpty();
  }

  @Test
  void excusesTheMessageInTheHandlerOnce() {
    List<Call> calls = List.of(call("a-1", "dead", 1, 10), call("a-1", "live", 2, 130));
    assertThat(crash.unexcused(List.of("a-1"), calls)).isEmpty();
    assertThat(crash.unexcused(List.of("a-1", "a-1"), calls)).containsExactly("a-1");
  }

  @Test
  void excusesNoOtherRepeat() {
    assertUnexcused(call("a-1", "dead", 1, 10), call("a-1", "live", 1, 130));
    assertUnexcused(call("a-1", "dead", 1, 10), call("a-1", "live", 2, 90));
    assertUnexcused(call("a-1", "other", 1, 10), call("a-1", "live", 2, 130));
    assertUnexcused(
        call("a-1", "dead", 1, 10), call("a-2", "dead", 1, 20), call("a-1", "live", 2, 130));
  }

  private void assertUnexcused(Call... calls) {
    assertThat(crash.unexcused(List.of("a-1"), List.of(calls))).containsExactly("a-1");
  }

  private static Call call(String msgId, String node, long epoch, long arrived) {
    Map<String, List<String>> headers =
        Map.of(
            "msgID", List.of(msgId),
            "batchNo", List.of(msgId.substring(0, 1)),
            "batonNode", List.of(node),
            "batonEpoch", List.of(Long.toString(epoch)));
    return new Call(headers, new byte[0], arrived);
  }
}
