package io.baton.cluster.claim;

import io.baton.lane.Announcement;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The storer's last announcements, until they come back on its own queue. The bodies for its own
 * lanes then need not go through the broker.
 */
final class OwnAnnouncements {
  /** This bounds the memory, since each announcement holds at most a mebibyte of payloads. */
  private static final int MAX = 4;

  private final NavigableMap<Long, Announcement> kept = new TreeMap<>();

  /** Returns false if there is no room. */
  synchronized boolean keep(Announcement announcement) {
    return kept.size() < MAX && kept.put(announcement.group(), announcement) == null;
  }

  /** The announcement that was packed into these bytes, whole if it is this node's. */
  Announcement open(byte[] packed) {
    long group = Announcement.groupOf(packed);
    Announcement own;
    synchronized (this) {
      own = kept.get(group);
      kept.headMap(group, true).clear(); // The earlier ones were lost on the way.
    }
    return own != null ? own : Announcement.unpack(packed);
  }
}
