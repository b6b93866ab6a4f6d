package io.baton.ownership;

import org.jspecify.annotations.Nullable;

/**
 * A node of a topic, as an operator sees it.
 *
 * @param batches how many it owns, if this node can tell
 */
public record Presence(String id, String ip, Role role, @Nullable Long batches, long silentMillis) {
  /** The first two are those of claim. */
  public enum Role {
    WORKING,
    LEAVING,
    LEADER,
    STANDBY
  }
}
