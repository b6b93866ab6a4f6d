package io.baton.broker;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.StreamSupport;

/** Picks a quorum queue's policy as RabbitMQ does, for when the broker does not name its pick. */
final class PolicyChoice {
  private static final Set<String> TARGETS = Set.of("all", "queues", "quorum_queues");

  /** A quorum queue passes over the whole of a policy that has a key for another kind of queue. */
  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          "ha-.*|max-priority|queue-mode|queue-master-locator|max-age|initial-cluster-size"
              + "|stream-max-segment-size-bytes|selector-field.*");

  private PolicyChoice() {}

  static Optional<JsonNode> among(JsonNode policies, String queue) {
    return StreamSupport.stream(policies.spliterator(), false)
        .filter(policy -> TARGETS.contains(policy.path("apply-to").asText("all")))
        .filter(policy -> !hasForeignKey(policy.path("definition")))
        .filter(policy -> policy.path("pattern").isTextual())
        .filter(policy -> matches(policy.path("pattern").asText(), queue))
        .max(Comparator.comparingLong(policy -> policy.path("priority").asLong()));
  }

  private static boolean hasForeignKey(JsonNode definition) {
    return definition.properties().stream()
        .anyMatch(key -> FOREIGN_KEY.matcher(key.getKey()).matches());
  }

  /** The broker's patterns are PCRE. One that Java cannot read must not hide the other policies. */
  private static boolean matches(String pattern, String queue) {
    try {
      return Pattern.compile(pattern).matcher(queue).find();
    } catch (PatternSyntaxException e) {
      return false;
    }
  }
}
