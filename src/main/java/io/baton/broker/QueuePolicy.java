package io.baton.broker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What governs one queue: its own arguments, and the keys that policies put on it.
 *
 * @param members on how many broker nodes the queue is kept
 * @param policy the name of the ordinary policy that applies, of which there is at most one
 */
record QueuePolicy(
    String queue,
    JsonNode arguments,
    int members,
    @Nullable String policy,
    Map<String, Setting> settings) {

  /** One key's value, and the policy that it comes from. */
  record Setting(JsonNode value, String policy, boolean byOperator) {}

  /** The value that policies give the key, or a missing node. */
  JsonNode value(String key) {
    Setting setting = settings.get(key);
    return setting == null ? MissingNode.getInstance() : setting.value();
  }

  /** The value of the queue's own argument for the key, or a missing node. */
  JsonNode argument(String key) {
    return arguments.path("x-" + key);
  }

  /**
   * Whether a policy's number takes effect, which it does only below the queue's own. A negative
   * one means no limit.
   */
  boolean lowers(String key) {
    JsonNode value = value(key);
    return value.isNumber()
        && value.asDouble() >= 0
        && value.asDouble() < argument(key).asDouble(Double.POSITIVE_INFINITY);
  }

  /** Here a policy beats the argument. A quorum queue takes reject-publish-dlx for drop-head. */
  boolean refusesWhenFull() {
    return value("overflow").asText(argument("overflow").asText()).equals("reject-publish");
  }

  /** Whether the queue sets returned messages aside, which needs both a type and a delay. */
  boolean delaysReturns() {
    return !value("delayed-retry-type").asText("disabled").equals("disabled")
        && value("delayed-retry-min").asLong() > 0;
  }
}
