package io.baton.lane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import io.baton.message.Ids;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnnouncementTest {
  private static final Payload PAYLOAD = new Payload(new byte[] {1, 2}, new byte[] {3});

  private static byte[] packed(String batch, String msgId, int bytes, Payload payload) {
    return Announcement.of(7, List.of(new StoredMessage(batch, 1, msgId, 7, bytes, payload)))
        .pack();
  }

  private static void assertRefused(byte[] packed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Announcement.unpack(packed))
        .withMessage("Not an announcement");
  }

  @Test
  void theLongestIdsComeBack() {
    String id = "~" + "\uD83D\uDE00".repeat(Ids.MAX_CHARACTERS - 1);
    for (Ids ids : List.of(new Ids(id, id), new Ids(id, null))) {
      Announcement announcement = Announcement.unpack(packed(ids.batch(), id, 3, PAYLOAD));

      assertThat(announcement.slices().get(0).messages().get(0).ids()).isEqualTo(ids);
    }
  }

  @Test
  void oneThatEndsAnywhereEarlyIsRefused() {
    byte[] whole = packed("b", "m", 3, PAYLOAD);
    for (int length = 0; length < whole.length; length++) {
      assertRefused(Arrays.copyOf(whole, length));
    }
    assertThatIllegalArgumentException().isThrownBy(() -> Announcement.groupOf(new byte[7]));
  }

  @Test
  void aSizeThatWouldFalsifyTheLanesMemoryIsRefused() {
    assertRefused(packed("b", "m", -1, null));
    assertRefused(packed("b", "m", 4, PAYLOAD));
  }

  @Test
  void aBatchWithoutMessagesIsRefused() {
    ByteBuffer bytes = ByteBuffer.allocate(29).putLong(7).putInt(1);

    assertRefused(bytes.putInt(1).put((byte) 'b').putLong(1).putInt(0).array());
  }

  @Test
  void idsThatNoLedgerCanStoreAreRefused() {
    assertRefused(packed("b\0", "m", 3, PAYLOAD));
    assertRefused(packed("b", "", 3, PAYLOAD));
  }
}
