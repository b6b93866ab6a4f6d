package io.baton.cluster.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.fuzz.Inputs;
import io.baton.fuzz.Oracle;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.model.MessageState;
import io.baton.message.Ids;
import java.util.List;
import java.util.Map;

/** Receipts are refused, or else name ids that a ledger can store, and are the same when resent. */
public final class ReceiptsOracle implements Oracle {
  @Override
  public List<byte[]> seeds() {
    List<Receipt> receipts =
        List.of(
            new Receipt("é\uD83D\uDE00", "a", 1, 2, MessageState.HANDLED),
            new Receipt("m", "~:m", 3, -4, MessageState.DEAD));
    byte[] body = new Receipts("a", "10.0.0.1", "p", 5, receipts).notice().body();
    return List.of(Inputs.of("node=a\nip=10.0.0.1\nprocess=p\nepoch=5", body));
  }

  @Override
  public void check(byte[] input) {
    Receipts receipts;
    try {
      receipts = Receipts.of(Inputs.notice(input));
    } catch (IllegalArgumentException refused) {
      return;
    }
    assertThat(Receipts.of(receipts.notice())).isEqualTo(receipts);
    assertThat(receipts.receipts()).extracting(Receipt::msgId).doesNotHaveDuplicates();
    for (Receipt receipt : receipts.receipts()) {
      assertThat(Ids.of(Map.of(Ids.MSG_ID, receipt.msgId())).msgId()).isEqualTo(receipt.msgId());
      assertThat(receipt.batch()).doesNotContain("\0");
    }
  }
}
