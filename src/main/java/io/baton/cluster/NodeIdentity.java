package io.baton.cluster;

import io.baton.config.Topic;
import io.baton.support.Refusal;
import io.baton.support.Text;
import java.time.Duration;

/**
 * This node.
 *
 * @param process tells it from every other process, earlier ones with the same id included
 */
public record NodeIdentity(String id, String ip, String process, Duration lease) {
  public Refusal taken(Topic topic) {
    return new Refusal(
        "Another live process has the node id "
            + Text.quote(id)
            + " on the topic "
            + topic.name()
            + ".",
        "Give each process its own baton.node.id.");
  }
}
