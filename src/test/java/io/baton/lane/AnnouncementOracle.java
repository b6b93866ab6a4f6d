package io.baton.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Oracle;
import io.baton.ledger.model.Payload;
import io.baton.ledger.model.StoredMessage;
import java.util.List;

/** An announcement is refused, or else is one that a storer could have packed. */
public final class AnnouncementOracle implements Oracle {
  @Override
  public List<byte[]> seeds() {
    Payload payload = new Payload(new byte[] {1, 2}, new byte[] {3});
    List<StoredMessage> messages =
        List.of(
            new StoredMessage("a", 1, "é", 7, payload.bytes(), payload),
            new StoredMessage("b", 9, "2", 6, 70_000, null),
            new StoredMessage("a", 2, "3", 7, payload.bytes(), payload));
    return List.of(Announcement.of(7, messages).pack(), Announcement.of(8, List.of()).pack());
  }

  @Override
  public void check(byte[] input) {
    long group;
    Announcement announcement;
    try {
      group = Announcement.groupOf(input);
      announcement = Announcement.unpack(input);
    } catch (IllegalArgumentException refused) {
      return;
    }
    assertThat(announcement.group()).isEqualTo(group);
    for (Announcement.Slice slice : announcement.slices()) {
      assertThat(slice.messages()).isNotEmpty();
      for (StoredMessage message : slice.messages()) {
        // The lanes account for their memory by this number.
        assertThat(message.bytes()).isNotNegative();
        if (message.payload() != null) {
          assertThat(message.bytes()).isEqualTo(message.payload().bytes());
        }
      }
    }
    byte[] packed = announcement.pack();
    assertThat(Announcement.unpack(packed).pack()).isEqualTo(packed);
  }
}
