package io.baton.cluster.leader;

import io.baton.broker.Notice;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.model.MessageState;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a leader has finished, many messages to a notice. */
record Receipts(String node, String ip, String process, long epoch, List<Receipt> receipts) {
  static final String TYPE = "receipts";

  Notice notice() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      for (Receipt receipt : receipts) {
        out.writeUTF(receipt.msgId());
        out.writeUTF(receipt.batch());
        out.writeLong(receipt.position());
        out.writeInt(receipt.digest());
        out.writeBoolean(receipt.state() == MessageState.DEAD);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Notice(
        TYPE,
        Map.of("node", node, "ip", ip, "process", process, "epoch", epoch),
        bytes.toByteArray());
  }

  static Receipts of(Notice notice) {
    List<Receipt> receipts = new ArrayList<>();
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(notice.body()))) {
      while (in.available() > 0) {
        receipts.add(
            new Receipt(
                in.readUTF(),
                in.readUTF(),
                in.readLong(),
                in.readInt(),
                in.readBoolean() ? MessageState.DEAD : MessageState.HANDLED));
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("Not receipts", e);
    }
    return new Receipts(
        notice.text("node"),
        notice.text("ip"),
        notice.text("process"),
        notice.number("epoch"),
        receipts);
  }
}
