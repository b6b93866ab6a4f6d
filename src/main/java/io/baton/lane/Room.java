package io.baton.lane;

import io.baton.ledger.model.StoredMessage;
import java.util.ArrayList;
import java.util.List;

/** What a round may still take. Its first message fits, however large it is. */
public final class Room {
  public static final int MAX_BYTES = 4 << 20;

  private int messages;
  private int batches;
  private long bytes = MAX_BYTES;
  private boolean empty = true;

  public Room(int messages, int batches) {
    this.messages = messages;
    this.batches = batches;
  }

  /** Takes as many of the lane's first messages as fit, which may be none. */
  List<StoredMessage> take(Lane lane) {
    long most = batches-- > 0 ? Math.min(messages, lane.run()) : 0;
    List<StoredMessage> taken = new ArrayList<>((int) Math.min(most, lane.cache.size()));
    for (StoredMessage message : lane.cache) {
      if (taken.size() == most || (!empty && message.bytes() > bytes)) {
        break;
      }
      taken.add(message);
      bytes -= message.bytes();
      empty = false;
    }
    messages -= taken.size();
    return taken;
  }
}
