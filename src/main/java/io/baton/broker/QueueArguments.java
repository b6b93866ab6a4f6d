package io.baton.broker;

import static java.util.Objects.requireNonNullElse;

import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/**
 * The arguments of Baton's queues. They must match those that earlier releases declared. That rules
 * out x-consumer-disconnected-timeout, which RabbitMQ 4.3 compares at each declaration.
 */
final class QueueArguments {
  /** RabbitMQ 4 drops a message after 20 deliveries. -1 would mean "never", but is 0 to 3.13. */
  private static final int NO_DELIVERY_LIMIT = Integer.MAX_VALUE;

  /** By default, the broker closes a channel that has held a message for 30 minutes. */
  private static final long NO_CONSUMER_TIMEOUT = Duration.ofDays(3650).toMillis();

  private static final long NODE_QUEUE_EXPIRY = Duration.ofMinutes(10).toMillis();
  private static final long NODE_QUEUE_BYTES = 32 << 20;

  private static final Pattern INEQUIVALENT =
      Pattern.compile(
          "inequivalent arg '([^']+)'.* but current is (?:none|(?:the value )?'([^']*)')");
  private static final Pattern LIMIT =
      Pattern.compile(
          "x-(max-(in-memory-)?(length|bytes|length-bytes)|overflow|dead-letter-.*|quorum-initial-group-size)");

  private QueueArguments() {}

  /** On RabbitMQ 4.3, a consumer's own timeout beats every policy. Older brokers ignore it. */
  static Map<String, Object> consumer() {
    return Map.of("x-consumer-timeout", NO_CONSUMER_TIMEOUT);
  }

  static Map<String, Object> dead() {
    return quorum(NO_DELIVERY_LIMIT);
  }

  static Map<String, Object> intake(TopicSettings.Queue limits, String deadQueue) {
    Map<String, Object> arguments = quorum(NO_DELIVERY_LIMIT);
    arguments.put("x-single-active-consumer", true);
    arguments.put("x-consumer-timeout", NO_CONSUMER_TIMEOUT);
    limit(arguments, "x-max-length", limits.maxLength());
    limit(arguments, "x-max-length-bytes", limits.maxLengthBytes());
    limit(arguments, "x-max-in-memory-length", limits.maxInMemoryLength());
    limit(arguments, "x-max-in-memory-bytes", limits.maxInMemoryBytes());
    limit(arguments, "x-quorum-initial-group-size", limits.replicas());
    arguments.put("x-overflow", "drop-head");
    if (limits.overflow() != TopicSettings.Overflow.DISCARD) {
      arguments.put("x-dead-letter-exchange", "");
      arguments.put("x-dead-letter-routing-key", deadQueue);
    }
    return limits.overflow() == TopicSettings.Overflow.REJECT_PUBLISH
        ? atLeastOnce(arguments)
        : arguments;
  }

  private static void limit(Map<String, Object> arguments, String name, @Nullable Object value) {
    if (value != null) {
      arguments.put(name, value instanceof DataSize size ? size.toBytes() : value);
    }
  }

  /** Under claim, a node's queue may drop notices. With a leader, it must keep all receipts. */
  static Map<String, Object> node(Topic topic) {
    Map<String, Object> arguments = quorum(NO_DELIVERY_LIMIT);
    arguments.put("x-expires", NODE_QUEUE_EXPIRY);
    limit(arguments, "x-max-length-bytes", topic.hasLeader() ? null : NODE_QUEUE_BYTES);
    return arguments;
  }

  /** The first failed delivery dead-letters the token to every node. */
  static Map<String, Object> will(String nodes) {
    Map<String, Object> arguments = quorum(0);
    arguments.put("x-expires", NODE_QUEUE_EXPIRY);
    arguments.put("x-consumer-timeout", NO_CONSUMER_TIMEOUT);
    arguments.put("x-dead-letter-exchange", nodes);
    return atLeastOnce(arguments);
  }

  private static Map<String, Object> quorum(int deliveryLimit) {
    return new HashMap<>(Map.of("x-queue-type", "quorum", "x-delivery-limit", deliveryLimit));
  }

  private static Map<String, Object> atLeastOnce(Map<String, Object> arguments) {
    arguments.put("x-dead-letter-strategy", "at-least-once");
    arguments.put("x-overflow", "reject-publish"); // Without it, the strategy is ignored.
    return arguments;
  }

  /** An argument of an existing queue that is not what was declared. */
  record Difference(String name, @Nullable String current) {
    boolean isOnlyALimit(Topic topic) {
      return LIMIT.matcher(name).matches()
          || (name.equals("x-consumer-timeout") && !topic.hasLeader());
    }

    /** Takes the queue's value into the arguments, and describes the change. */
    String adopt(Map<String, Object> arguments) {
      Object wanted =
          current == null
              ? arguments.remove(name)
              : arguments.put(
                  name, current.matches("-?\\d{1,18}") ? (Object) Long.valueOf(current) : current);
      return requireNonNullElse(current, "none")
          + " in place of "
          + requireNonNullElse(wanted, "none");
    }
  }

  /** Reads the broker's refusal of a declaration. */
  static Optional<Difference> difference(String reply) {
    Matcher matcher = INEQUIVALENT.matcher(reply);
    return matcher.find()
        ? Optional.of(new Difference(matcher.group(1), matcher.group(2)))
        : Optional.empty();
  }
}
