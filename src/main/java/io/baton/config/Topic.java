package io.baton.config;

import static java.util.Objects.requireNonNullElse;

import io.baton.message.Envelope;
import io.baton.message.Identity;
import io.baton.message.Key;
import io.baton.message.KeyParser;
import io.baton.message.Marks;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One configured stream: its settings, the defaults that depend on others, and its names. */
public record Topic(String name, TopicSettings settings) {
  /** What a name may be. */
  public static final String NAME_RULE =
      "Use 1 to 64 lower-case letters, digits and '-', and do not begin with '-'.";

  public static boolean isName(String name) {
    return name.matches("[a-z0-9][a-z0-9-]{0,63}");
  }

  /**
   * A message as it would arrive from a producer. Without a routing key, it has the topic's own
   * unless that is a pattern.
   */
  public Envelope asPublished(Envelope message, @Nullable String routingKey) {
    String queue = settings.sourceQueue();
    String usual = requireNonNullElse(queue, hasWildcard() ? "" : routingKeys().get(0));
    return Marks.published(
        message, queue == null ? exchange() : "", requireNonNullElse(routingKey, usual));
  }

  public String exchange() {
    return requireNonNullElse(settings.exchange(), name);
  }

  public List<String> routingKeys() {
    return settings.routingKey().isEmpty() ? List.of(name) : settings.routingKey();
  }

  /** Whether one of the routing keys is a pattern, as a topic exchange understands it. */
  public boolean hasWildcard() {
    return routingKeys().stream().anyMatch(RoutingKeys::isPattern);
  }

  /** The type that a missing exchange gets, as AMQP spells it. */
  public String exchangeType() {
    if (settings.exchangeType() != null) {
      return settings.exchangeType().name().toLowerCase(Locale.ROOT);
    }
    if (hasWildcard()) {
      return "topic";
    }
    return settings.strategy() == TopicSettings.Strategy.PINNED ? "direct" : "fanout";
  }

  /** The intake's bindings to the exchange. It has none where a source queue takes their place. */
  public List<String> boundKeys() {
    return hasSourceQueue() ? List.of() : routingKeys();
  }

  public boolean hasSourceQueue() {
    return settings.sourceQueue() != null;
  }

  public boolean generatesIds() {
    return Identity.GENERATE.equals(settings.msgId());
  }

  /** The keys that are set, by the names of their settings. */
  Map<String, String> keys() {
    Map<String, String> keys = new TreeMap<>();
    keys.compute("msg-id", (name, none) -> generatesIds() ? null : settings.msgId());
    keys.compute("batch-no", (name, none) -> settings.batchNo());
    keys.compute("sequence.from", (name, none) -> settings.sequence().from());
    keys.compute("not-before", (name, none) -> settings.notBefore());
    return keys;
  }

  /** The URIs of the hooks that are set, by the full names of their settings. */
  public Map<String, String> hooks() {
    Map<String, String> hooks = new TreeMap<>();
    hooks.compute(
        setting("hooks.before-identify"), (name, none) -> settings.hooks().beforeIdentify());
    hooks.compute(setting("hooks.before-store"), (name, none) -> settings.hooks().beforeStore());
    hooks.compute(
        setting("hooks.after-exhausted"), (name, none) -> settings.hooks().afterExhausted());
    return hooks;
  }

  /**
   * Whether a node of release 0.1 would ignore or misread one of the settings. Such a node compares
   * only strategies, so the topic then goes by {@link #versionedStrategy}, which it refuses.
   */
  public boolean hasNewerSettings() {
    return Stream.of(
                settings.sourceQueue(),
                settings.exchangeType(),
                settings.split(),
                settings.filter(),
                settings.notBefore(),
                settings.hopeless(),
                settings.outage().failures(),
                settings.outage().batches(),
                settings.outage().max(),
                settings.rate(),
                settings.archive(),
                settings.retention())
            .anyMatch(Objects::nonNull)
        || settings.onMissingBatch() != TopicSettings.OnMissingBatch.ALONE
        || settings.onConflict() != TopicSettings.OnConflict.DROP
        || generatesIds()
        || perRound() > 1
        || !hooks().isEmpty()
        || !keys().values().stream().map(KeyParser::parse).allMatch(Key::isOnePlainPlace);
  }

  public String versionedStrategy() {
    return strategyName() + "/2";
  }

  public String handler() {
    return requireNonNullElse(settings.handler(), "direct:" + name);
  }

  public int concurrency() {
    int forSingleMessages = settings.transactional() ? 16 : 64;
    return requireNonNullElse(settings.concurrency(), takesLists() ? 4 : forSingleMessages);
  }

  /** Whether the handler gets a list of messages, however few wait. */
  public boolean takesLists() {
    return settings.perCall() > 1;
  }

  /** How many messages may succeed or fail together, in one call or in one transaction. */
  public int perRound() {
    return Math.max(settings.perCall(), settings.perTransaction());
  }

  public FailureList hopeless() {
    return FailureList.parse(
        requireNonNullElse(settings.hopeless(), List.of("400", "413", "415", "422")));
  }

  public FailureList outageFailures() {
    return FailureList.parse(
        requireNonNullElse(
            settings.outage().failures(), List.of("connect", "429", "502", "503", "504")));
  }

  public int outageBatches() {
    return requireNonNullElse(settings.outage().batches(), 10);
  }

  public Duration outageMax() {
    return requireNonNullElse(settings.outage().max(), Duration.ofHours(1));
  }

  /** The time between two calls under the rate. Zero without one. */
  public Duration callInterval() {
    return rate().map(Rate::interval).orElse(Duration.ZERO);
  }

  public Optional<Rate> rate() {
    return Optional.ofNullable(settings.rate()).map(Rate::parse);
  }

  /** The id of one of this topic's routes, beans, threads or broker objects. */
  public String id(String part) {
    return "baton." + name + "." + part;
  }

  /** The strategy's name, as the setting spells it. */
  public String strategyName() {
    return settings.strategy().name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * Whether one node handles everything, and the broker holds each message until it is finished.
   */
  public boolean hasLeader() {
    return settings.strategy() != TopicSettings.Strategy.CLAIM;
  }

  public int window() {
    return requireNonNullElse(settings.window(), 20_000);
  }

  public long maxBacklog() {
    return requireNonNullElse(settings.maxBacklog(), Long.MAX_VALUE);
  }

  /** The full name of one of this topic's settings. */
  public String setting(String part) {
    return "baton.topics." + name + "." + part;
  }

  public Identity identity() {
    return new Identity(
        setting(""),
        new Identity.Spelling(
            settings.msgId(),
            settings.batchNo(),
            settings.sequence().from(),
            settings.notBefore(),
            settings.split()));
  }
}
