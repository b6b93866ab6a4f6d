package io.baton.message;

import io.baton.support.Text;
import java.util.Map;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** Identifies a message and its batch. Ids are compared exactly, with no folding or trimming. */
public record Ids(String msgId, @Nullable String batchNo) {
  public static final String MSG_ID = "msgID";
  public static final String BATCH_NO = "batchNo";
  public static final int MAX_CHARACTERS = 255;

  /**
   * The batch keys that Baton makes up begin with this. It is doubled at the start of a real
   * batchNo, so that the two kinds never collide.
   */
  private static final String ESCAPE = "~";

  private static final String LONE = ESCAPE + ":";

  /** Reads the ids from a route's headers, where a user's step may have changed them. */
  public static Ids of(Message message) {
    return of(message.getHeaders());
  }

  public static Ids of(Map<String, Object> headers) {
    String msgId = IdText.of(MSG_ID, headers.get(MSG_ID));
    if (msgId == null) {
      throw new Unreadable("A step in the route removed the msgID header");
    }
    return new Ids(msgId, IdText.of(BATCH_NO, headers.get(BATCH_NO)));
  }

  public static Ids fromLedger(String msgId, String batch) {
    return new Ids(msgId, batchNoOf(batch));
  }

  /** Whether Baton could have stored these, which another node says that it has. */
  public static boolean areStorable(String msgId, String batch) {
    String name = isLone(batch) ? batch.substring(LONE.length()) : batchNoOf(batch);
    try {
      return IdText.of(MSG_ID, msgId) != null && IdText.of(BATCH_NO, name) != null;
    } catch (Unreadable e) {
      return false;
    }
  }

  public void setOn(Message message) {
    putIn(message.getHeaders());
  }

  void putIn(Map<String, Object> headers) {
    headers.put(MSG_ID, msgId);
    if (batchNo == null) {
      headers.remove(BATCH_NO);
    } else {
      headers.put(BATCH_NO, batchNo);
    }
  }

  /** The batch's key in the ledger. A message without a batchNo is a batch of one. */
  public String batch() {
    return batchNo == null ? LONE + msgId : batchOf(batchNo);
  }

  public static String batchOf(String batchNo) {
    return batchNo.startsWith(ESCAPE) ? ESCAPE + batchNo : batchNo;
  }

  public static @Nullable String batchNoOf(String batch) {
    if (isLone(batch)) {
      return null;
    }
    return batch.startsWith(ESCAPE) ? batch.substring(1) : batch;
  }

  public static boolean isLone(String batch) {
    return batch.startsWith(LONE);
  }

  @Override
  public String toString() {
    return "batchNo=" + Text.quote(batchNo) + " msgID=" + Text.quote(msgId);
  }
}
