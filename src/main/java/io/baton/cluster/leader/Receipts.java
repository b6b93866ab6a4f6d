package io.baton.cluster.leader;

import io.baton.broker.Notice;
import io.baton.config.Settings;
import io.baton.ledger.Replica.Receipt;
import io.baton.ledger.model.MessageState;
import io.baton.message.Ids;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a leader has finished, many messages to a notice. */
record Receipts(String node, String ip, String process, long epoch, List<Receipt> receipts) {
  static final String TYPE = "receipts";

  /** The width of the ledger's column. */
  private static final int MAX_IP = 64;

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

  /**
   * Throws an {@link IllegalArgumentException} for what no ledger would take. Any other failure has
   * the notice delivered again, ahead of all that follow it.
   */
  static Receipts of(Notice notice) {
    Map<String, Receipt> byId = new LinkedHashMap<>(); // A ledger takes an id only once.
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(notice.body()))) {
      while (in.available() > 0) {
        Receipt receipt =
            new Receipt(
                in.readUTF(),
                in.readUTF(),
                in.readLong(),
                in.readInt(),
                in.readBoolean() ? MessageState.DEAD : MessageState.HANDLED);
        byId.put(receipt.msgId(), receipt);
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("Not receipts", e);
    }
    List<Receipt> receipts = List.copyOf(byId.values());
    String node = notice.text("node");
    String ip = notice.text("ip");
    if (!fits(node, Settings.Node.MAX_ID)
        || !fits(ip, MAX_IP)
        || !receipts.stream().allMatch(one -> Ids.areStorable(one.msgId(), one.batch()))) {
      throw new IllegalArgumentException("Receipts that no ledger can store");
    }
    return new Receipts(node, ip, notice.text("process"), notice.number("epoch"), receipts);
  }

  private static boolean fits(String text, int column) {
    return text.length() <= column && text.indexOf(0) < 0;
  }
}
