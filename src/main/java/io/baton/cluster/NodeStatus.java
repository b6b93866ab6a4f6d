package io.baton.cluster;

import org.jspecify.annotations.Nullable;

/**
 * A node of a topic, as an operator sees it.
 *
 * @param batches how many it owns, if this node can tell
 */
public record NodeStatus(
    String id, String ip, Role role, @Nullable Long batches, long silentMillis) {
  /** WORKING, LEAVING and RELIEVED occur under claim, and the others under pinned and lowest-ip. */
  public enum Role {
    WORKING,
    LEAVING,
    /** Its handler is down, and the others have its batches. */
    RELIEVED,
    LEADER,
    STANDBY
  }
}
