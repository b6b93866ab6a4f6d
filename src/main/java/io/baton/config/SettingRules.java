package io.baton.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.baton.support.Ip;
import io.baton.support.Refusal;
import io.baton.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** The ranges of the settings, and what contradicts what. A new rule is one {@code require}. */
final class SettingRules {

  private static final Pattern NODE =
      Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,%s}".formatted(Settings.Node.MAX_ID - 1));
  private static final Pattern HTTP = Pattern.compile("(?i)https?:");
  private static final int MAX_CONCURRENCY = 10_000;
  private static final int MAX_PER_ROUND = 2000;
  private static final int MAX_OUTAGE_BATCHES = 10_000;
  private static final int MAX_AMQP_NAME = 255;
  private static final int MAX_PREFETCH = 65_535;

  private final List<String> problems = new ArrayList<>();

  private SettingRules() {}

  /** Refuses with every problem at once, so that one edit can mend them all. */
  static void check(Settings settings) {
    SettingRules rules = new SettingRules();
    rules.node(settings);
    rules.tokens(settings.api());
    rules.topicNames(settings);
    settings.allTopics().forEach(topic -> rules.archive(topic, settings.retentionOf(topic)));
    settings.allTopics().forEach(rules::topic);
    settings.allTopics().forEach(rules::strategy);
    settings.allTopics().forEach(rules::rounds);
    settings.allTopics().forEach(rules::limits);
    settings.allTopics().forEach(rules::failures);
    settings.allTopics().forEach(rules::sequence);
    settings.allTopics().forEach(topic -> new ProducerRules(topic, rules.problems).check());
    rules.sourceQueues(settings);
    if (!rules.problems.isEmpty()) {
      throw new Refusal(
          String.join("\n", rules.problems), "Change the setting. See docs/settings.md.");
    }
  }

  private void node(Settings settings) {
    between("baton.lease", settings.lease(), Duration.ofSeconds(2), Duration.ofHours(1));
    retention("baton.retention", settings.retention());
    for (String name : settings.retired()) {
      String topic = name.replaceFirst("@.*", "");
      require(
          !settings.topics().containsKey(topic)
              || !(name.equals(topic) || name.equals(topic + "@" + settings.nodeId())),
          "baton.retired",
          "names " + Text.quote(name) + ", which this node runs. Remove it from one of the two.");
    }
    String management = settings.managementUrl();
    require(
        management == null || management.matches("https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?"),
        "baton.management-url",
        "must be like http://broker:15672. Baton logs in with spring.rabbitmq.username and .password.");
    Settings.Datasource own = settings.datasource();
    require(
        own.url() != null || (own.username() == null && own.password() == null),
        "baton.datasource",
        "has settings, but baton.datasource.url is not set.");
    String id = settings.node().id();
    require(
        id == null || NODE.matcher(id).matches(),
        "baton.node.id is '%s'. It must be 1 to %s ASCII letters, digits, '.', '_' and '-',"
            .formatted(id, Settings.Node.MAX_ID),
        "and begin with a letter or digit.");
    String ip = settings.node().ip();
    require(
        ip == null || Ip.parse(ip).isPresent(),
        "baton.node.ip is '" + ip + "'.",
        "It must be an IPv4 or IPv6 address, such as 10.0.0.7, and not a host name.");
  }

  private void tokens(Settings.Api api) {
    Map<String, String> seen = new HashMap<>();
    if (api.token() != null) {
      token("baton.api.token", api.token(), seen);
    }
    api.tokens()
        .forEach(
            (name, one) -> {
              String at = "baton.api.tokens." + name;
              require(
                  NODE.matcher(name).matches(),
                  at,
                  "needs a name of 1 to "
                      + Settings.Node.MAX_ID
                      + " ASCII letters, digits and '-'.");
              require(
                  one.role() != null, at + ".role", "must be metrics, read, publish or operate.");
              token(at + ".token", requireNonNullElse(one.token(), ""), seen);
            });
    require(
        api.hasToken() || !api.enabled(),
        "baton.api.enabled is true,",
        "so baton.api.token must be a long random text.");
  }

  private void token(String setting, String token, Map<String, String> seen) {
    require(
        token.matches("[!-~]{1,1024}"),
        setting,
        "must be 1 to 1024 printable ASCII characters without spaces.");
    require(
        !token.contains("${"),
        setting,
        "holds a placeholder whose variable is not set, and would be easy to guess.");
    String twin = seen.put(token, setting);
    require(twin == null, setting + " is the same as " + twin + ".", "Give each its own.");
  }

  private void archive(Topic topic, Duration retention) {
    Duration archive = topic.settings().archive();
    if (archive != null) {
      require(
          archive.compareTo(Duration.ofSeconds(1)) >= 0 && archive.compareTo(retention) <= 0,
          topic.setting("archive") + " is " + text(archive) + ".",
          "It must be from 1s to the topic's retention, which is " + text(retention) + ".");
    }
  }

  private void topicNames(Settings settings) {
    Map<String, String> seen = new HashMap<>();
    for (String name : settings.topics().keySet()) {
      require(
          Topic.isName(name), "baton.topics." + name + " is no name for a topic.", Topic.NAME_RULE);
      String twin = seen.put(name.replace("-", ""), name);
      require(
          twin == null,
          "baton.topics." + twin + " and baton.topics." + name + " differ only by '-',",
          "so Spring Boot would mix their settings. In a variable's name, write '-' as '_'.");
    }
  }

  private void sourceQueues(Settings settings) {
    Map<String, String> seen = new HashMap<>();
    for (Topic topic : settings.allTopics()) {
      String queue = topic.settings().sourceQueue();
      String other = queue == null ? null : seen.put(queue, topic.setting("source-queue"));
      require(
          other == null,
          other + " and " + topic.setting("source-queue") + " name one queue,",
          "which gives each message to only one of them. Give each topic its own.");
    }
  }

  private void retention(String setting, @Nullable Duration value) {
    if (value != null) {
      between(setting, value, Duration.ofSeconds(1), Duration.ofDays(36500));
    }
  }

  private void topic(Topic topic) {
    String at = topic.setting("");
    TopicSettings settings = topic.settings();
    require(
        !topic.exchange().isBlank() && fitsAmqp(topic.exchange()),
        at + "exchange",
        "must have 1 to 255 bytes. Nothing can be bound to the default exchange.");
    require(
        topic.routingKeys().stream().allMatch(SettingRules::fitsAmqp),
        at + "routing-key",
        "must have at most 255 bytes.");
    require(!topic.handler().isBlank(), at + "handler", "is empty. It must be a Camel URI.");
    require(
        topic.concurrency() >= 1 && topic.concurrency() <= MAX_CONCURRENCY,
        at + "concurrency is " + topic.concurrency() + ".",
        "It must be from 1 to " + MAX_CONCURRENCY + ".");
    between(at + "timeout", settings.timeout(), Duration.ofMillis(1), Duration.ofDays(1));
    require(
        !(settings.transactional() && HTTP.matcher(topic.handler()).lookingAt()),
        at + "transactional is true, but " + at + "handler is an HTTP call,",
        "which no database transaction can take back.");

    retention(at + "retention", settings.retention());
    TopicSettings.Retry retry = settings.retry();
    require(
        retry.attempts() >= 1,
        at + "retry.attempts is " + retry.attempts() + ".",
        "It counts the first try, so it must be at least 1.");
    between(at + "retry.delay", retry.delay(), Duration.ZERO, Duration.ofDays(1));
    between(at + "retry.max-delay", retry.maxDelay(), Duration.ofMillis(1), Duration.ofDays(1));
    require(
        retry.delay().compareTo(retry.maxDelay()) <= 0,
        at + "retry.delay is " + text(retry.delay()) + ",",
        "which is longer than " + at + "retry.max-delay, " + text(retry.maxDelay()) + ".");
  }

  private void rounds(Topic topic) {
    TopicSettings settings = topic.settings();
    String perCall = topic.setting("per-call") + " is " + settings.perCall();
    String perTransaction = topic.setting("per-transaction") + " is " + settings.perTransaction();
    String range = "It must be from 1 to " + MAX_PER_ROUND + ".";
    require(settings.perCall() >= 1 && settings.perCall() <= MAX_PER_ROUND, perCall + ".", range);
    require(
        settings.perTransaction() >= 1 && settings.perTransaction() <= MAX_PER_ROUND,
        perTransaction + ".",
        range);
    if (settings.perTransaction() > 1) {
      require(
          settings.transactional(),
          perTransaction + ",",
          "which needs " + topic.setting("transactional") + " to be true. Or use per-call.");
      require(
          settings.perTransaction() >= settings.perCall(),
          perCall + ", but " + perTransaction + ",",
          "and a call is in one transaction. Remove per-transaction.");
    }
  }

  private void failures(Topic topic) {
    parses(topic.setting("hopeless"), topic::hopeless);
    parses(topic.setting("outage.failures"), topic::outageFailures);
    parses(topic.setting("rate"), topic::rate);
    require(
        topic.outageBatches() >= 1 && topic.outageBatches() <= MAX_OUTAGE_BATCHES,
        topic.setting("outage.batches") + " is " + topic.outageBatches() + ".",
        "It must be from 1 to "
            + MAX_OUTAGE_BATCHES
            + ". For no outages, set outage.failures to none.");
    between(
        topic.setting("outage.max"), topic.outageMax(), Duration.ofMillis(1), Duration.ofDays(365));
  }

  private void parses(String setting, Runnable parser) {
    try {
      parser.run();
    } catch (IllegalArgumentException e) {
      problems.add(setting + " " + e.getMessage());
    }
  }

  private void strategy(Topic topic) {
    TopicSettings settings = topic.settings();
    String is = topic.setting("strategy") + " is " + topic.strategyName() + ",";
    String pin = settings.pinnedIp();
    if (settings.strategy() == TopicSettings.Strategy.PINNED) {
      require(
          pin != null && Ip.parse(pin).isPresent(),
          is,
          "so " + topic.setting("pinned-ip") + " must be a node's IPv4 or IPv6 address.");
    } else {
      require(pin == null, is, "which does not use " + topic.setting("pinned-ip") + ".");
    }
    if (topic.hasLeader()) {
      require(
          !settings.transactional(), is, "but " + topic.setting("transactional") + " needs claim.");
      require(
          topic.window() >= 1 && topic.window() <= MAX_PREFETCH,
          topic.setting("window"),
          "must be from 1 to " + MAX_PREFETCH + ".");
    } else {
      require(settings.window() == null, is, "which does not use " + topic.setting("window") + ".");
    }
  }

  private void limits(Topic topic) {
    TopicSettings.Queue queue = topic.settings().queue();
    positive(topic.setting("max-backlog"), topic.settings().maxBacklog());
    positive(topic.setting("queue.max-length"), queue.maxLength());
    positive(topic.setting("queue.max-length-bytes"), queue.maxLengthBytes());
    positive(topic.setting("queue.max-in-memory-length"), queue.maxInMemoryLength());
    positive(topic.setting("queue.max-in-memory-bytes"), queue.maxInMemoryBytes());
    positive(topic.setting("queue.replicas"), queue.replicas());
  }

  private void positive(String setting, @Nullable Object value) {
    Object number = value instanceof DataSize size ? size.toBytes() : value;
    require(
        !(number instanceof Number n) || n.longValue() > 0,
        setting + " is " + value + ".",
        "It must be at least 1. For no limit, leave it out.");
  }

  private void sequence(Topic topic) {
    TopicSettings settings = topic.settings();
    TopicSettings.Sequence sequence = settings.sequence();
    String from = topic.setting("sequence.from");

    if (sequence.from() == null) {
      require(
          sequence.equals(new TopicSettings.Sequence(null, null, null, null)),
          topic.setting("sequence"),
          "has settings, but " + from + " is not set.");
      return;
    }
    require(!topic.hasLeader(), from, "needs " + topic.setting("strategy") + " to be claim.");
    require(
        settings.maxBacklog() == null,
        from,
        "cannot go with "
            + topic.setting("max-backlog")
            + ": a missing number could wait in the intake for ever.");
    require(
        sequence.first() == null || sequence.first().toString().matches("-?\\d{1,18}"),
        topic.setting("sequence.first"),
        "must have at most 18 digits.");
    if (sequence.gapTimeout() != null) {
      between(
          topic.setting("sequence.gap-timeout"),
          sequence.gapTimeout(),
          Duration.ofMillis(1),
          Duration.ofDays(365));
    }
  }

  private void between(String setting, Duration value, Duration min, Duration max) {
    require(
        value.compareTo(min) >= 0 && value.compareTo(max) <= 0,
        setting + " is " + text(value) + ".",
        "It must be from " + text(min) + " to " + text(max) + ".");
  }

  private void require(boolean holds, String subject, String rule) {
    if (!holds) {
      problems.add(subject + " " + rule);
    }
  }

  static boolean fitsAmqp(String name) {
    return name.getBytes(UTF_8).length <= MAX_AMQP_NAME;
  }

  /** Formats the duration as a user would write it. */
  private static String text(Duration value) {
    long seconds = value.toSeconds();
    if (!value.equals(Duration.ofSeconds(seconds))) {
      return value.toMillis() + "ms";
    }
    if (seconds == 0 || seconds % 60 != 0) {
      return seconds + "s";
    }
    if (seconds % 3600 != 0) {
      return value.toMinutes() + "m";
    }
    return seconds % 86_400 != 0 ? value.toHours() + "h" : value.toDays() + "d";
  }
}
