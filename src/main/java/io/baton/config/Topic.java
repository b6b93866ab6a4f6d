package io.baton.config;

import static java.util.Objects.requireNonNullElse;

import io.baton.message.Identity;
import java.util.List;
import java.util.Locale;

/** One configured stream: its settings, the defaults that depend on others, and its names. */
public record Topic(String name, TopicSettings settings) {
  public String exchange() {
    return requireNonNullElse(settings.exchange(), name);
  }

  public List<String> routingKeys() {
    return settings.routingKey().isEmpty() ? List.of(name) : settings.routingKey();
  }

  public String handler() {
    return requireNonNullElse(settings.handler(), "direct:" + name);
  }

  public int concurrency() {
    return requireNonNullElse(settings.concurrency(), settings.transactional() ? 16 : 64);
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
        setting(""), settings.msgId(), settings.batchNo(), settings.sequence().from());
  }
}
