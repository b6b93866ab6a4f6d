package io.baton.message;

import org.jspecify.annotations.Nullable;

/** Finds a message's ids. */
public final class Identity {
  /**
   * Reads them from the headers.
   *
   * @throws Unreadable if there is no usable msgID, or an unusable batchNo
   */
  public Ids of(Envelope envelope) {
    String msgId = header(envelope, Ids.MSG_ID);
    if (msgId == null) {
      throw new Unreadable("No msgID header; the producer must set one");
    }
    return new Ids(msgId, header(envelope, Ids.BATCH_NO));
  }

  private static @Nullable String header(Envelope envelope, String name) {
    String found = null;
    for (var header : envelope.headers().entrySet()) {
      if (header.getKey().replace("_", "").replace("-", "").equalsIgnoreCase(name)) {
        String key = Keys.of(name, header.getValue());
        if (found != null && key != null && !found.equals(key)) {
          throw new Unreadable("Two headers spell " + name + " and have different values");
        }
        found = key == null ? found : key;
      }
    }
    return found;
  }
}
