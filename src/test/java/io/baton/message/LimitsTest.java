package io.baton.message;

import static io.baton.message.Samples.assertReason;
import static io.baton.message.Samples.gzip;
import static io.baton.message.Samples.headers;
import static io.baton.message.Samples.ids;
import static io.baton.message.Samples.json;
import static io.baton.message.Samples.message;
import static io.baton.message.Samples.properties;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static Envelope gzipped(byte[] part, int times) {
    String member = new String(gzip(part), ISO_8859_1);
    return message(properties().contentEncoding("gzip"), member.repeat(times).getBytes(ISO_8859_1));
  }

  @Test
  void anIdIsFoundBehind16MiB() {
    assertThat(ids(json("{\"a\":\"" + "x".repeat(16 << 20) + "\",\"msgID\":1}")).msgId())
        .isEqualTo("1");
  }

  @Test
  void aBodyHasAtMost32MiB() {
    assertThatCode(() -> Limits.check(message(properties(), new byte[32 << 20])))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> Limits.check(message(properties(), new byte[(32 << 20) + 1])))
        .isInstanceOf(Unreadable.class)
        .hasMessageContaining("limit is 33554432");
  }

  @Test
  void inflatingStopsAt64MiB() {
    assertReason(gzipped(" ".repeat(1 << 20).getBytes(UTF_8), 4096))
        .contains("inflates past Baton's limit of 67108864");
  }

  @Test
  void endlessEmptyGzipMembersGetAReason() {
    assertReason(gzipped(new byte[0], 200_000)).containsAnyOf("gzip members", "msgID is missing");
  }

  @Test
  void jsonNestsAtMost500Deep() {
    String body = "{\"msgID\":1,\"a\":%s%s}";

    assertThat(ids(json(body.formatted("[".repeat(499), "]".repeat(499)))).msgId()).isEqualTo("1");
    assertReason(json(body.formatted("[".repeat(500), "]".repeat(500))))
        .contains("nesting depth", "500");
  }

  @Test
  void aHeaderNestsAtMost32Deep() {
    Object value = 1;
    for (int i = 0; i < 32; i++) {
      value = List.of(value);
    }
    Envelope deepest = message(headers("a", value), "");
    Envelope deeper = message(headers("a", Map.of("b", value)), "");

    assertThatCode(() -> Limits.check(deepest)).doesNotThrowAnyException();
    assertThatThrownBy(() -> Limits.check(deeper))
        .isInstanceOf(Unreadable.class)
        .hasMessageContaining("32 levels");
  }
}
