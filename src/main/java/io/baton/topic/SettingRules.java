package io.baton.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.support.Refusal;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The ranges of the settings, and what contradicts what. A new rule is one {@code require}. */
final class SettingRules {
  private static final Pattern TOPIC = Pattern.compile("[a-z0-9][a-z0-9-]{0,63}");
  private static final Pattern NODE = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,99}");
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern HTTP = Pattern.compile("(?i)https?:");
  private static final int MAX_CONCURRENCY = 10_000;
  private static final int MAX_AMQP_NAME = 255;

  private final List<String> problems = new ArrayList<>();

  private SettingRules() {}

  /** Refuses with every problem at once, so that one edit can mend them all. */
  static void check(Settings settings) {
    SettingRules rules = new SettingRules();
    rules.node(settings);
    rules.topicNames(settings);
    settings.allTopics().forEach(rules::topic);
    if (!rules.problems.isEmpty()) {
      throw new Refusal(
          String.join("\n", rules.problems), "Change the setting. See docs/settings.md.");
    }
  }

  private void node(Settings settings) {
    between("baton.lease", settings.lease(), Duration.ofSeconds(2), Duration.ofHours(1));
    between("baton.retention", settings.retention(), Duration.ofSeconds(1), Duration.ofDays(36500));
    String token = settings.api().token();
    require(
        token == null || token.matches("[!-~]{1,1024}"),
        "baton.api.token",
        "must be 1 to 1024 printable ASCII characters without spaces.");
    String id = settings.node().id();
    require(
        id == null || NODE.matcher(id).matches(),
        "baton.node.id is '%s'. It must be 1 to 100 ASCII letters, digits, '.', '_' and '-',"
            .formatted(id),
        "and begin with a letter or digit.");
    String ip = settings.node().ip();
    require(
        ip == null || isAddress(ip),
        "baton.node.ip is '" + ip + "'.",
        "It must be an IPv4 or IPv6 address, such as 10.0.0.7, and not a host name.");
  }

  private void topicNames(Settings settings) {
    Map<String, String> seen = new HashMap<>();
    for (String name : settings.topics().keySet()) {
      require(
          TOPIC.matcher(name).matches(),
          "baton.topics." + name + " is no name for a topic.",
          "Use 1 to 64 lower-case letters, digits and '-', and do not begin with '-'.");
      String twin = seen.put(name.replace("-", ""), name);
      require(
          twin == null,
          "baton.topics." + twin + " and baton.topics." + name + " differ only by '-',",
          "so Spring Boot would mix their settings. In a variable's name, write '-' as '_'.");
    }
  }

  private void topic(Topic topic) {
    String at = "baton.topics." + topic.name() + ".";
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

  private static boolean fitsAmqp(String name) {
    return name.getBytes(UTF_8).length <= MAX_AMQP_NAME;
  }

  /** InetAddress would ask DNS about a name, and would take "10.1" for an address. */
  private static boolean isAddress(String text) {
    try {
      return IPV4.matcher(text).matches()
          || (text.matches("[0-9A-Fa-f:.]+") && new URI("//[" + text + "]").getHost() != null);
    } catch (URISyntaxException e) {
      return false;
    }
  }

  /** As a user would write it. */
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
