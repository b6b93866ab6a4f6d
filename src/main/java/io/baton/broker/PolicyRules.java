package io.baton.broker;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.broker.QueuePolicy.Setting;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which keys of a policy weaken which promise on each of a topic's queues. The keys for
 * dead-lettering never do, since a queue's own arguments beat them.
 */
final class PolicyRules {
  private static final String DELIVERY_LIMIT = "delivery-limit";
  private static final String OVERFLOW = "overflow";
  private static final String TTL = "message-ttl";
  private static final String EXPIRES = "expires";
  private static final String CONSUMER_TIMEOUT = "consumer-timeout";
  private static final String DELAYED_RETRY = "delayed-retry-type";
  private static final String DISCONNECTED = "consumer-disconnected-timeout";
  private static final String OVERTAKEN =
      "newer messages overtake those that a lost connection returns (promise 2)";
  private static final List<String> LENGTHS = List.of("max-length", "max-length-bytes");

  /** RabbitMQ 4 gives a quorum queue this delivery limit, unless it has another. */
  private static final long USUAL_DELIVERY_LIMIT = 20;

  private static final long AMPLE_DELIVERY_LIMIT = 1000;
  private static final int MAX_QUOTED = 100;
  private static final long USUAL_DISCONNECTED_MILLIS = 60_000;
  private static final long ADVISED_DISCONNECTED_MILLIS = 5000;

  /** A will's token waits in its queue for up to this long, until its consumer has connected. */
  private static final long TOKEN_WAIT_MILLIS = 3000;

  private final Topic topic;
  private final boolean since43;
  private final boolean since40;

  PolicyRules(Topic topic, String brokerVersion) {
    this.topic = topic;
    BrokerVersion version = new BrokerVersion(brokerVersion);
    since40 = version.isFrom(4, 0);
    since43 = version.isFrom(4, 3);
  }

  List<String> intake(QueuePolicy queue) {
    Warnings warnings = new Warnings(queue);
    String fate =
        queue.argument("dead-letter-exchange").isMissingNode()
            ? fate(queue) + " (promise 1)"
            : "moves to the dead queue while its batch goes on (promise 2)";
    warnings.ifLowered(
        DELIVERY_LIMIT, "a message that nodes held at more lost connections than that " + fate);
    warnings.ifLowered(TTL, "a message that waits for longer " + fate);
    warnings.ifLowered(
        EXPIRES,
        "the queue is deleted with its messages when no node consumes it for that long (promise 1)");
    // With any other overflow, the topic's settings have asked for this.
    if (topic.settings().queue().overflow() == TopicSettings.Overflow.REJECT_PUBLISH
        && !queue.refusesWhenFull()) {
      String full = "the oldest message of a full queue " + fate;
      if (queue.value(OVERFLOW).isMissingNode()) {
        LENGTHS.forEach(key -> warnings.ifLowered(key, full));
      } else if (LENGTHS.stream()
          .anyMatch(key -> queue.lowers(key) || queue.argument(key).isNumber())) {
        warnings.add(OVERFLOW, full);
      } else {
        warnings.add(
            OVERFLOW,
            "a message that expires can be lost on its way to the dead queue (promise 1)");
      }
    }
    if (topic.hasLeader()) {
      consumerTimeout(
          warnings,
          "a message that is unfinished for that long ends the leadership, and calls under way"
              + " are made again (promise 3)");
    }
    warnings.ifDelayed(OVERTAKEN);
    return warnings.all;
  }

  /** The user's own queue, whose arguments count as much as its policies. */
  List<String> source(QueuePolicy queue) {
    Warnings warnings = new Warnings(queue);
    String type = queue.argument("queue-type").asText();
    long limit =
        Stream.of(queue.argument(DELIVERY_LIMIT), queue.value(DELIVERY_LIMIT))
            .filter(JsonNode::isNumber)
            .mapToLong(number -> number.asLong() < 0 && since40 ? Long.MAX_VALUE : number.asLong())
            .min()
            .orElse(since40 ? USUAL_DELIVERY_LIMIT : Long.MAX_VALUE);
    if (type.equals("quorum") && limit < AMPLE_DELIVERY_LIMIT) {
      warnings.all.add(
          "The source queue %s has the delivery limit %s, so it gives up a message that nodes held at more lost connections than that (promise 1); set %s to %s or more."
              .formatted(quote(queue.queue()), limit, DELIVERY_LIMIT, AMPLE_DELIVERY_LIMIT));
    } else if (type.equals("stream")) {
      warnings.all.add(
          "The source queue %s is a stream, so what it gets while no node reads is passed over (promise 1); use a classic or quorum queue."
              .formatted(quote(queue.queue())));
    }
    consumerTimeout(
        warnings,
        "a message that waits that long for the ledger counts as delivered once more (promise 1)");
    warnings.ifDelayed(OVERTAKEN);
    return warnings.all;
  }

  List<String> dead(QueuePolicy queue) {
    Warnings warnings = new Warnings(queue);
    String fate = fate(queue) + " (promise 1)";
    warnings.ifLowered(
        DELIVERY_LIMIT, "a dead message that is read and put back more often than that " + fate);
    warnings.ifLowered(TTL, "a dead message that waits for longer " + fate);
    warnings.ifLowered(
        EXPIRES,
        "the queue is deleted with its messages when it is unused for that long (promise 1)");
    String full =
        queue.refusesWhenFull()
            ? "a full queue refuses the next dead message, which can hold up the topic (promise 5)"
            : "the oldest message of a full queue " + fate;
    LENGTHS.forEach(key -> warnings.ifLowered(key, full));
    warnings.ifDelayed(
        "dead messages that were read and put back are redriven out of order (promise 2)");
    return warnings.all;
  }

  /**
   * Whether a policy can take messages out of a queue that has no limits of its own, and to which
   * nothing is given back.
   */
  static boolean mayDrop(QueuePolicy queue) {
    return queue.lowers(TTL)
        || queue.lowers(EXPIRES)
        || (!queue.refusesWhenFull() && LENGTHS.stream().anyMatch(queue::lowers));
  }

  List<String> node(QueuePolicy queue) {
    if (!topic.hasLeader()) {
      return List.of(); // A notice only hastens what the nodes find in the ledger anyway.
    }
    Warnings warnings = new Warnings(queue);
    String missed =
        "this node can miss receipts, and as the leader repeat their messages (promise 3)";
    for (String key : List.of(DELIVERY_LIMIT, TTL, EXPIRES)) {
      warnings.ifLowered(key, missed);
    }
    String full =
        queue.refusesWhenFull()
            ? "a node that is away fills its queue, which then refuses the leader's receipts and"
                + " holds up the topic (promise 4)"
            : missed;
    LENGTHS.forEach(key -> warnings.ifLowered(key, full));
    warnings.ifDelayed(missed);
    return warnings.all;
  }

  List<String> will(QueuePolicy queue) {
    Warnings warnings = new Warnings(queue);
    String late = "the other nodes may learn of this node's death only after its lease (promise 4)";
    if (!queue.value(OVERFLOW).isMissingNode() && !queue.refusesWhenFull()) {
      warnings.add(OVERFLOW, late);
    }
    if (queue.value(TTL).asLong() < TOKEN_WAIT_MILLIS) {
      warnings.ifLowered(TTL, late);
    }
    consumerTimeout(
        warnings,
        "the broker reports this node as dead at that interval, and calls under way may be made"
            + " again (promise 3)");
    return warnings.all;
  }

  /** From 4.3 on, {@link QueueArguments#consumer} beats the policy. */
  private void consumerTimeout(Warnings warnings, String consequence) {
    if (!since43) {
      warnings.ifLowered(CONSUMER_TIMEOUT, consequence);
    }
  }

  /**
   * In a cluster of RabbitMQ 4.3, a consumer on a lost member stays the intake's only one for a
   * while. Only a policy or the broker's own configuration can shorten that safely.
   */
  Optional<String> lostMember(QueuePolicy intake, String vhost) {
    long wait = intake.value(DISCONNECTED).asLong(USUAL_DISCONNECTED_MILLIS);
    if (!since43 || wait < USUAL_DISCONNECTED_MILLIS) {
      return Optional.empty();
    }
    String consequence = "the loss of a cluster member can hold up the topic for ";
    Setting setting = intake.settings().get(DISCONNECTED);
    if (setting != null) {
      return Optional.of(
          "%s, so %sthat long (promise 4); lower it to %s."
              .formatted(sets(intake, DISCONNECTED), consequence, ADVISED_DISCONNECTED_MILLIS));
    }
    String key = "\"" + DISCONNECTED + "\":" + ADVISED_DISCONNECTED_MILLIS;
    // A second policy would replace the one that applies, or be passed over.
    String cure =
        intake.policy() != null
            ? "add " + key + " to the policy " + quote(intake.policy())
            : "run rabbitmqctl set_policy -p %s --apply-to quorum_queues %s %s '{%s}'"
                .formatted(
                    forShell(vhost),
                    topic.id("failover"),
                    forShell("^" + topic.id("").replace(".", "\\.")),
                    key);
    return Optional.of(
        "No policy sets %s on %s, so %s60 s, unless rabbitmq.conf says otherwise (promise 4); %s."
            .formatted(DISCONNECTED, intake.queue(), consequence, cure));
  }

  /** What becomes of a message that a queue without an exchange of its own gives up. */
  private static String fate(QueuePolicy queue) {
    JsonNode exchange = queue.value("dead-letter-exchange");
    return exchange.isTextual() ? "leaves for the exchange " + quote(exchange.asText()) : "is lost";
  }

  private static String sets(QueuePolicy queue, String key) {
    Setting setting = requireNonNull(queue.settings().get(key));
    JsonNode value = setting.value();
    return "The %spolicy %s sets %s to %s on %s"
        .formatted(
            setting.byOperator() ? "operator " : "",
            quote(setting.policy()),
            key,
            value.isNumber() ? bounded(value.asText()) : quote(value.asText()),
            queue.queue());
  }

  private static String quote(String text) {
    return Text.quote(bounded(text));
  }

  private static String bounded(String text) {
    return text.codePointCount(0, text.length()) <= MAX_QUOTED
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED)) + "...";
  }

  private static String forShell(String text) {
    return "'" + Text.oneLine(text).replace("'", "'\\''") + "'";
  }

  /** The sentences about one queue. */
  private static final class Warnings {
    private final QueuePolicy queue;
    private final List<String> all = new ArrayList<>();

    Warnings(QueuePolicy queue) {
      this.queue = queue;
    }

    void ifLowered(String key, String consequence) {
      if (queue.lowers(key)) {
        add(key, consequence);
      }
    }

    void ifDelayed(String consequence) {
      if (queue.delaysReturns()) {
        add(DELAYED_RETRY, consequence);
      }
    }

    void add(String key, String consequence) {
      boolean byOperator = requireNonNull(queue.settings().get(key)).byOperator();
      all.add(
          "%s, so %s; remove the key, or give this queue %s of higher priority without it."
              .formatted(
                  sets(queue, key), consequence, byOperator ? "an operator policy" : "a policy"));
    }
  }
}
