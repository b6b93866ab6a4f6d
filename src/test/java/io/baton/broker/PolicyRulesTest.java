package io.baton.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.baton.broker.QueuePolicy.Setting;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Each queue has the arguments that Baton declares it with, unless a case says otherwise. */
class PolicyRulesTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          in   |                           | delivery-limit=2                           | delivery-limit     | dead queue while its batch goes on (promise 2)
          in   | queue.overflow=discard    | delivery-limit=0                           | delivery-limit     | is lost (promise 1)
          in   | queue.overflow=discard    | message-ttl=9 dead-letter-exchange=x       | message-ttl        | leaves for the exchange "x"
          in   |                           | message-ttl=9 dead-letter-exchange=x       | message-ttl        | moves to the dead queue
          in   |                           | expires=60000                              | expires            | deleted with its messages
          in   |                           | max-length=5 overflow=drop-head            | overflow           | oldest message
          in   | queue.max-length=5        | overflow=reject-publish-dlx                | overflow           | oldest message
          in   |                           | overflow=drop-head                         | overflow           | on its way to the dead queue
          in   | strategy=lowest-ip        | consumer-timeout=60000                     | consumer-timeout   | ends the leadership
          in   |                           | delayed-retry-type=all delayed-retry-min=1 | delayed-retry-type | overtake
          dead |                           | delivery-limit=2                           | delivery-limit     | is lost (promise 1)
          dead |                           | max-length=5                               | max-length         | is lost (promise 1)
          dead |                           | max-length-bytes=5 overflow=reject-publish | max-length-bytes   | refuses
          dead |                           | message-ttl=9 dead-letter-exchange=x       | message-ttl        | leaves for the exchange "x"
          dead |                           | expires=60000                              | expires            | deleted with its messages
          dead |                           | delayed-retry-type=all delayed-retry-min=1 | delayed-retry-type | out of order
          node | strategy=lowest-ip        | delivery-limit=2                           | delivery-limit     | miss receipts
          node | strategy=lowest-ip        | message-ttl=9                              | message-ttl        | miss receipts
          node | strategy=lowest-ip        | expires=599999                             | expires            | miss receipts
          node | strategy=lowest-ip        | max-length=5                               | max-length         | miss receipts
          node | strategy=lowest-ip        | max-length=5 overflow=reject-publish       | max-length         | holds up the topic
          node | strategy=lowest-ip        | delayed-retry-type=all delayed-retry-min=1 | delayed-retry-type | miss receipts
          will |                           | overflow=drop-head                         | overflow           | after its lease
          will |                           | message-ttl=0                              | message-ttl        | after its lease
          will |                           | consumer-timeout=60000                     | consumer-timeout   | reports this node as dead
          """)
  void aHarmfulKeyDrawsOneWarning(
      String kind, @Nullable String settings, String policy, String key, String consequence) {
    assertThat(warnings(kind, topic(settings), "4.2.5", policy))
        .singleElement()
        .asString()
        .startsWith("The policy \"p\" sets " + key + " to ")
        .contains(" on " + kind + ", so ", consequence);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          in   |                            | delivery-limit=-1 max-length=5 max-length-bytes=5 consumer-timeout=9
          in   |                            | delivery-limit=2147483647 overflow=reject-publish queue-leader-locator=balanced
          in   |                            | dead-letter-exchange=x dead-letter-routing-key=y dead-letter-strategy=at-most-once
          in   | queue.overflow=discard     | max-length=5 overflow=drop-head
          in   | queue.overflow=dead-letter | max-length=5
          in   |                            | delayed-retry-type=all
          in   |                            | delayed-retry-type=disabled delayed-retry-min=9
          dead |                            | delivery-limit=-1 overflow=drop-head dead-letter-exchange=x consumer-timeout=9
          node |                            | delivery-limit=2 max-length=5 message-ttl=9 expires=60000
          node | strategy=lowest-ip         | expires=600000 overflow=drop-head consumer-timeout=60000
          will |                            | delivery-limit=2 max-length=5 message-ttl=60000 expires=60000 overflow=reject-publish
          will |                            | delivery-limit=-1 dead-letter-exchange=x dead-letter-strategy=at-most-once
          """)
  void harmlessKeysDrawNothing(String kind, @Nullable String settings, String policy) {
    assertThat(warnings(kind, topic(settings), "4.2.5", policy)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "delivery-limit=2, false",
    "message-ttl=9, true",
    "expires=9, true",
    "max-length=5, true",
    "max-length-bytes=5 overflow=reject-publish-dlx, true",
    "max-length=5 overflow=reject-publish, false",
    "delivery-limit=-1 overflow=drop-head, false"
  })
  void theDeadQueueMayDrop(String policy, boolean expected) {
    assertThat(PolicyRules.mayDrop(queue("dead", topic(null), policy))).isEqualTo(expected);
  }

  @Test
  void anIntakeThatWasDeclaredToDropIsJudgedByWhatItDoes() {
    QueuePolicy older = queue("in", topic("queue.overflow=discard"), "max-length=5");

    assertThat(new PolicyRules(topic(null), "4.2.5").intake(older))
        .singleElement()
        .asString()
        .contains("max-length to 5", "is lost");
  }

  @ParameterizedTest
  @CsvSource({"3.13.7, 1", "4.2.9, 1", "'', 1", "4.3.0-rc.1, 0", "4.10.0, 0", "5.0.0, 0"})
  void theConsumersOwnTimeoutBeatsAPolicyFrom43On(String version, int warnings) {
    assertThat(warnings("will", topic(null), version, "consumer-timeout=9")).hasSize(warnings);
  }

  @Test
  void theWaitForALostMemberMustBeBounded() {
    Topic topic = topic(null);
    PolicyRules rules = new PolicyRules(topic, "4.3.5");

    assertThat(rules.lostMember(queue("in", topic, null), "o'shop").orElseThrow())
        .endsWith(
            "run rabbitmqctl set_policy -p 'o'\\''shop' --apply-to quorum_queues"
                + " baton.orders.failover '^baton\\.orders\\.'"
                + " '{\"consumer-disconnected-timeout\":5000}'.");
    assertThat(rules.lostMember(queue("in", topic, "max-length=5"), "/").orElseThrow())
        .endsWith("add \"consumer-disconnected-timeout\":5000 to the policy \"p\".");
    QueuePolicy patient = queue("in", topic, "consumer-disconnected-timeout=90000");
    assertThat(rules.lostMember(patient, "/").orElseThrow()).contains("to 90000", "lower it");
    assertThat(rules.lostMember(queue("in", topic, "consumer-disconnected-timeout=5000"), "/"))
        .isEmpty();
    assertThat(new PolicyRules(topic, "4.2.9").lostMember(patient, "/")).isEmpty();
  }

  @Test
  void aPolicysNameCannotForgeOrFloodTheLog() {
    Setting setting = new Setting(IntNode.valueOf(2), "a\"\nWARN " + "😀".repeat(5000), true);
    QueuePolicy queue =
        new QueuePolicy("dead", JSON.createObjectNode(), 1, null, Map.of("expires", setting));

    assertThat(new PolicyRules(topic(null), "4.2.5").dead(queue))
        .singleElement()
        .asString()
        .startsWith("The operator policy \"a\\\"\\u000aWARN ")
        .contains("😀...\" sets expires to 2", "an operator policy of higher priority")
        .hasSizeLessThan(500);
  }

  private static List<String> warnings(String kind, Topic topic, String version, String policy) {
    PolicyRules rules = new PolicyRules(topic, version);
    QueuePolicy queue = queue(kind, topic, policy);
    return switch (kind) {
      case "in" -> rules.intake(queue);
      case "dead" -> rules.dead(queue);
      case "node" -> rules.node(queue);
      default -> rules.will(queue);
    };
  }

  private static QueuePolicy queue(String kind, Topic topic, @Nullable String policy) {
    Map<String, Object> arguments =
        switch (kind) {
          case "in" -> QueueArguments.intake(topic.settings().queue(), "dead");
          case "dead" -> QueueArguments.dead();
          case "node" -> QueueArguments.node(topic);
          default -> QueueArguments.will("nodes");
        };
    Map<String, Setting> settings = new HashMap<>();
    pairs(policy).forEach((key, value) -> settings.put(key, new Setting(json(value), "p", false)));
    return new QueuePolicy(
        kind, JSON.valueToTree(arguments), 3, policy == null ? null : "p", settings);
  }

  private static JsonNode json(String value) {
    return value.matches("-?\\d+") ? LongNode.valueOf(Long.parseLong(value)) : new TextNode(value);
  }

  private static Topic topic(@Nullable String settings) {
    Binder binder = new Binder(new MapConfigurationPropertySource(pairs(settings)));
    return new Topic("orders", binder.bindOrCreate("", TopicSettings.class));
  }

  private static Map<String, String> pairs(@Nullable String text) {
    return text == null
        ? Map.of()
        : Arrays.stream(text.split(" "))
            .map(pair -> pair.split("="))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }
}
