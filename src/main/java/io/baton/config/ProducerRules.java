package io.baton.config;

import io.baton.message.KeyParser;
import io.baton.message.Split;
import io.baton.support.Text;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The rules for the settings that fit a topic to its producers. */
record ProducerRules(Topic topic, List<String> problems) {
  private static final int MAX_FILTER_LENGTH = 4000;
  private static final Pattern HOOK = Pattern.compile("direct:(//)?(?!baton\\.)[\\w.-]{1,200}");

  /** Adds a sentence to the problems for each rule that is broken. */
  void check() {
    TopicSettings settings = topic.settings();
    topic.keys().forEach(this::key);
    split();
    sourceQueue();
    needsClaim("source-queue", topic.hasSourceQueue());
    needsClaim("not-before", settings.notBefore() != null);
    needsClaim("archive", settings.archive() != null);
    if (topic.generatesIds()) {
      require(
          !topic.hasLeader(),
          "msg-id",
          "is generate, which needs " + topic.setting("strategy") + " to be claim.");
      require(
          settings.onConflict() == TopicSettings.OnConflict.DROP,
          "on-conflict",
          "cannot go with "
              + topic.setting("msg-id")
              + "=generate, under which no id comes twice.");
    }
    String filter = settings.filter();
    require(
        filter == null || (filter.contains("{") && filter.length() <= MAX_FILTER_LENGTH),
        "filter",
        "must be a Camel simple predicate of at most "
            + MAX_FILTER_LENGTH
            + " characters, such as \"${header.batonType} == 'paid'\".");
    topic
        .hooks()
        .forEach(
            (setting, uri) -> {
              if (!HOOK.matcher(uri).matches()) {
                problems.add(setting + " must name a route of yours, as direct:NAME.");
              }
            });
  }

  private void key(String setting, String text) {
    try {
      for (String doubt : KeyParser.doubts(text)) {
        LoggerFactory.getLogger(ProducerRules.class)
            .warn("{} may be a mistake. {}", topic.setting(setting), doubt);
      }
    } catch (KeyParser.Mistake e) {
      mistake(setting, text, e);
    }
  }

  private void mistake(String setting, String text, KeyParser.Mistake mistake) {
    require(false, setting, "is '" + Text.oneLine(text) + "'. " + mistake.getMessage());
  }

  private void split() {
    String split = topic.settings().split();
    if (split == null) {
      return;
    }
    try {
      Split.parse(split);
    } catch (KeyParser.Mistake e) {
      mistake("split", split, e);
    }
    require(
        !split.equals(Split.SPRING_BATCH) || isInBody(topic.settings().batchNo()),
        "split",
        "is spring-batch, so "
            + topic.setting("batch-no")
            + " must come from the body, as json:/batchNo does. A pack has only its first message's headers.");
    String filter = topic.settings().filter();
    String time = topic.settings().notBefore();
    if (split.equals(Split.SPRING_BATCH)
        && ((filter != null && filter.contains("header")) || (time != null && !isInBody(time)))) {
      LoggerFactory.getLogger(ProducerRules.class)
          .warn(
              "A pack has only its first message's headers, and the filter or not-before takes them for every element's. topic={}",
              topic.name());
    }
  }

  private static boolean isInBody(@Nullable String key) {
    try {
      return key != null && KeyParser.parse(key).comesFromBody();
    } catch (KeyParser.Mistake reportedAlready) {
      return true;
    }
  }

  private void sourceQueue() {
    TopicSettings settings = topic.settings();
    String queue = settings.sourceQueue();
    if (queue == null) {
      return;
    }
    require(
        !queue.isEmpty() && SettingRules.fitsAmqp(queue),
        "source-queue",
        "must have 1 to 255 bytes.");
    require(
        !queue.startsWith(topic.id("")),
        "source-queue",
        "names one of the topic's own queues. Name the queue that producers publish to.");
    excludes("exchange", settings.exchange() != null);
    excludes("exchange-type", settings.exchangeType() != null);
    excludes("routing-key", !settings.routingKey().isEmpty());
    excludes(
        "queue",
        !settings
            .queue()
            .equals(
                new TopicSettings.Queue(
                    null, null, null, null, null, TopicSettings.Overflow.REJECT_PUBLISH)));
  }

  private void excludes(String setting, boolean isSet) {
    require(
        !isSet,
        setting,
        "cannot go with "
            + topic.setting("source-queue")
            + ", since Baton takes that queue as it is. Remove one of them.");
  }

  private void needsClaim(String setting, boolean isSet) {
    require(
        !isSet || !topic.hasLeader(),
        setting,
        "needs " + topic.setting("strategy") + " to be claim.");
  }

  private void require(boolean holds, String setting, String rule) {
    if (!holds) {
      problems.add(topic.setting(setting) + " " + rule);
    }
  }
}
