package io.baton.message;

import static io.baton.message.Samples.headers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
  private static final byte[] NO_BODY = {};

  private static byte[] packed(Object value) {
    return new Envelope(headers("h", value).contentType("a").contentEncoding("b").build(), NO_BODY)
        .packProperties();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, Integer.MAX_VALUE - 1, Integer.MAX_VALUE, -1})
  void aLengthThatPointsPastTheEndIsRefusedWithoutAllocatingIt(int length) {
    for (Object empty : List.of("", NO_BODY, List.of(), Map.of())) {
      for (Object value : List.of(empty, List.of(empty), Map.of("k", List.of(empty)))) {
        byte[] damaged = packed(value);
        ByteBuffer.wrap(damaged).putInt(damaged.length - Integer.BYTES, length);

        assertThatThrownBy(() -> Envelope.unpack(damaged, NO_BODY))
            .isInstanceOf(UncheckedIOException.class)
            .hasMessageContaining("cut short");
      }
    }
  }

  @Test
  void propertiesThatEndAnywhereEarlyAreRefused() {
    byte[] whole = packed(List.of("text", 1L));

    assertThat(Envelope.unpack(whole, NO_BODY).headers()).containsOnlyKeys("h");
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> Envelope.unpack(cut, NO_BODY))
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  @Test
  void theUnsignedTypesAreReadAlthoughTheClientNeverWritesThem() {
    Map<Character, Object> signed = Map.of('B', (byte) 7, 'u', (short) 7, 'i', 7);
    Map<Character, Integer> widths = Map.of('B', 1, 'u', 2, 'i', 4);
    signed.forEach(
        (type, value) -> {
          byte[] bytes = packed(value);
          bytes[bytes.length - 1 - widths.get(type)] = (byte) type.charValue();

          assertThat(Envelope.unpack(bytes, NO_BODY).headers().get("h")).hasToString("7");
        });
  }
}
