package io.baton.broker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.baton.broker.QueuePolicy.Setting;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One look at the policies of some queues. The broker names a queue's effective policy among its
 * statistics, which lag and may be off. Without them, it is worked out from the lists of policies.
 */
final class PolicyReading {
  private final ManagementClient management;
  private @Nullable JsonNode policies;
  private @Nullable JsonNode operatorPolicies;

  PolicyReading(ManagementClient management) {
    this.management = management;
  }

  QueuePolicy of(String name) throws IOException {
    JsonNode queue = management.queue(name);
    return queue.hasNonNull("effective_policy_definition")
        ? asStated(name, queue)
        : asWorkedOut(name, queue);
  }

  private QueuePolicy asStated(String name, JsonNode queue) throws IOException {
    String policy = queue.path("policy").asText("");
    String operator = queue.path("operator_policy").asText("");
    Map<String, Setting> settings = new HashMap<>();
    for (var key : queue.path("effective_policy_definition").properties()) {
      boolean byOperator =
          !operator.isEmpty()
              && (policy.isEmpty()
                  || key.getValue().equals(operatorDefinition(operator).get(key.getKey())));
      settings.put(
          key.getKey(), new Setting(key.getValue(), byOperator ? operator : policy, byOperator));
    }
    return governing(name, queue, policy, settings);
  }

  private JsonNode operatorDefinition(String name) throws IOException {
    for (JsonNode policy : operatorPolicies()) {
      if (name.equals(policy.path("name").textValue())) {
        return policy.path("definition");
      }
    }
    return MissingNode.getInstance();
  }

  private QueuePolicy asWorkedOut(String name, JsonNode queue) throws IOException {
    JsonNode policy = PolicyChoice.among(policies(), name).orElse(MissingNode.getInstance());
    JsonNode operator =
        PolicyChoice.among(operatorPolicies(), name).orElse(MissingNode.getInstance());
    Map<String, Setting> settings = settings(policy, false);
    settings(operator, true)
        .forEach((key, setting) -> settings.merge(key, setting, PolicyReading::prevailing));
    return governing(name, queue, policy.path("name").asText(), settings);
  }

  private static Map<String, Setting> settings(JsonNode policy, boolean byOperator) {
    Map<String, Setting> settings = new HashMap<>();
    for (var key : policy.path("definition").properties()) {
      settings.put(
          key.getKey(), new Setting(key.getValue(), policy.path("name").asText(), byOperator));
    }
    return settings;
  }

  /** Of two numbers the tighter limit prevails, and of anything else the operator's. */
  private static Setting prevailing(Setting ordinary, Setting operators) {
    return limit(ordinary) < limit(operators) ? ordinary : operators;
  }

  private static double limit(Setting setting) {
    double number = setting.value().asDouble(-1);
    return number < 0 ? Double.POSITIVE_INFINITY : number;
  }

  private static QueuePolicy governing(
      String name, JsonNode queue, String policy, Map<String, Setting> settings) {
    return new QueuePolicy(
        name,
        queue.path("arguments"),
        queue.path("members").size(),
        policy.isEmpty() ? null : policy,
        settings);
  }

  private JsonNode policies() throws IOException {
    if (policies == null) {
      policies = management.policies();
    }
    return policies;
  }

  private JsonNode operatorPolicies() throws IOException {
    if (operatorPolicies == null) {
      operatorPolicies = management.operatorPolicies();
    }
    return operatorPolicies;
  }
}
