package io.baton.ledger;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Oracle;
import io.baton.message.Ids;
import io.baton.message.Unreadable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Any ids that the intake accepts come back from a row of the log as they were. */
public final class FinishesOracle implements Oracle {
  @Override
  public List<byte[]> seeds() {
    return List.of("a,é\uD83D\uDE00,\0,\uD83D, ".getBytes(UTF_16BE));
  }

  @Override
  public void check(byte[] input) {
    List<String> ids = new ArrayList<>();
    // Read as bare chars, the input can hold half a surrogate pair.
    for (String id : ByteBuffer.wrap(input).asCharBuffer().toString().split(",", -1)) {
      try {
        ids.add(Ids.of(Map.of(Ids.MSG_ID, id)).msgId());
      } catch (Unreadable e) {
        assertThat(e.getMessage()).contains(Ids.MSG_ID);
      }
    }
    if (!ids.isEmpty()) {
      assertThat(Finishes.unpack(Finishes.pack(ids))).isEqualTo(ids);
    }
    assertThat(Finishes.pack(Finishes.unpack(input)))
        .asString(UTF_8)
        .isEqualTo(new String(input, UTF_8));
  }
}
