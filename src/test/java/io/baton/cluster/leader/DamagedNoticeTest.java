package io.baton.cluster.leader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.baton.broker.Notice;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.model.MessageState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Receipts that fail with anything but an IllegalArgumentException come again without end. */
class DamagedNoticeTest {
  private static final Receipt SOUND = receipt("m", "b");

  private static Receipt receipt(String msgId, String batch) {
    return new Receipt(msgId, batch, 1, 2, MessageState.HANDLED);
  }

  private static Receipts sent(String node, String ip, Receipt... receipts) {
    return Receipts.of(new Receipts(node, ip, "p", 5, List.of(receipts)).notice());
  }

  @Test
  void receiptsForIdsThatNoLedgerCanStoreAreRefused() {
    for (String id : List.of("", "a\0", "\uD83D", "x".repeat(256))) {
      for (Receipt bad : List.of(receipt(id, "b"), receipt("n", id), receipt("n", "~:" + id))) {
        assertThatIllegalArgumentException().isThrownBy(() -> sent("a", "10.0.0.1", SOUND, bad));
      }
    }
  }

  @Test
  void theirSenderMustFitTheLedgersColumns() {
    assertThat(sent("a".repeat(100), "1".repeat(64), SOUND).receipts()).containsExactly(SOUND);
    assertThatIllegalArgumentException().isThrownBy(() -> sent("a".repeat(101), "1", SOUND));
    assertThatIllegalArgumentException().isThrownBy(() -> sent("a", "1".repeat(65), SOUND));
    assertThatIllegalArgumentException().isThrownBy(() -> sent("a\0", "1", SOUND));
  }

  @Test
  void ofTwoReceiptsForOneIdTheLaterCounts() {
    Receipt dead = new Receipt("m", "b", 1, 2, MessageState.DEAD);

    assertThat(sent("a", "10.0.0.1", dead, SOUND).receipts()).containsExactly(SOUND);
  }

  @Test
  void aPulseWithoutAnAddressIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pulse.of(new Notice(Pulse.TYPE, Map.of("ip", "10.1"))))
        .withMessage("Not a pulse");
  }
}
