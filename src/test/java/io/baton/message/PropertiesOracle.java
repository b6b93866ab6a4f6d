package io.baton.message;

import static io.baton.message.Samples.headers;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.fuzz.Oracle;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Stored properties are refused, or else a route sees the same of them after another storing. */
public final class PropertiesOracle implements Oracle {
  private static final byte[] NO_BODY = {};

  @Override
  public List<byte[]> seeds() {
    Map<String, Object> death = Map.of("queue", "in", "routing-keys", List.of("k"));
    return Stream.of(
            new BasicProperties.Builder(),
            headers("msgID", "é", "batchNo", 7L, "x-death", List.of(death), "none", null),
            headers("msgID", new BigDecimal("1.50"), "batchNo", 1.5, "f", 2f, "s", (short) 1),
            headers("msgID", new byte[] {-1}, NotBefore.HEADER, new Date(1000), "b", (byte) 1),
            headers("Content-Type", true, "batonType", 1)
                .contentType("text/plain")
                .contentEncoding("gzip:utf-8")
                .deliveryMode(2)
                .messageId("m")
                .timestamp(new Date(1000))
                .type("t"))
        .map(properties -> new Envelope(properties.build(), NO_BODY).packProperties())
        .toList();
  }

  @Override
  public void check(byte[] input) {
    Envelope message;
    try {
      message = Envelope.unpack(input, NO_BODY);
    } catch (UncheckedIOException refused) {
      return;
    }
    assertThat(Envelope.weigh(message.properties(), 0)).isNotNegative();
    byte[] packed;
    try {
      Limits.check(message);
      packed = message.packProperties();
    } catch (Unreadable e) {
      assertThat(e.getMessage()).isNotBlank();
      return;
    } catch (IllegalArgumentException e) {
      // Each byte that is not UTF-8 has become three. Such a message goes to the dead queue.
      assertThat(e.getMessage()).startsWith("Short string too long");
      return;
    }
    assertThat(comparable(new Headers(Envelope.unpack(packed, NO_BODY)).all()))
        .isEqualTo(comparable(new Headers(message).all()));
    try {
      NotBefore.of(message, "t.not-before");
      assertThat(Samples.ids(Marks.deadLettered(message, "in")).msgId()).isNotEmpty();
    } catch (Unreadable e) {
      assertThat(e.getMessage()).isNotBlank();
    }
  }

  private static Object comparable(Object value) {
    if (value instanceof Map<?, ?> table) {
      Map<Object, Object> copy = new TreeMap<>();
      table.forEach((name, inner) -> copy.put(name, comparable(inner)));
      return copy;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(PropertiesOracle::comparable).toList();
    }
    if (value instanceof Date date) {
      // AMQP has seconds. The client makes up milliseconds where its arithmetic overflows.
      return List.of("seconds", date.getTime() / 1000);
    }
    return value instanceof byte[] bytes
        ? List.of("bytes", Arrays.toString(bytes))
        : Objects.requireNonNullElse(value, List.of("null"));
  }
}
