package io.baton.cluster;

import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.config.Topic;
import io.baton.support.Deadline;
import io.baton.support.Refusal;
import io.baton.support.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Makes sure that a node which starts has the same strategy and ledger as the live ones. */
public final class StartupHandshake {
  public static final String TYPE = "presence";
  private static final String LEDGER = "ledger";

  private static final String STRATEGY = "strategy";
  private static final String SOURCE = "sourceQueue";
  private static final long AT_WORK = 0;
  private static final long ASK_MILLIS = 100;

  /** One node that agrees says nothing of another, which may be of release 0.1 and answer later. */
  private static final long OTHER_ANSWERS_MILLIS = 500;

  private static final Duration LONGEST_DELAY = Duration.ofSeconds(30);

  private final Topic topic;
  private final NodeIdentity self;
  private final NoticePublisher notices;
  private final String ledger;
  private final long since = System.currentTimeMillis();
  private volatile boolean established;
  private volatile boolean confirmed;
  private volatile boolean echoed;
  private volatile @Nullable Refusal refusal;

  /** The conflict with a node that began earlier and is still starting, so may yet be refused. */
  private volatile @Nullable Refusal rivalry;

  private final AtomicBoolean rivalAnswered = new AtomicBoolean();

  /**
   * Sends nothing until {@link #reach} is called, or another node asks.
   *
   * @param ledger its id, or empty where the strategy shares none
   */
  public StartupHandshake(Topic topic, NodeIdentity self, NoticePublisher notices, String ledger) {
    this.topic = topic;
    this.self = self;
    this.notices = notices;
    this.ledger = ledger;
  }

  /**
   * Asks who is there, until a node that is at work agrees or the time is up.
   *
   * @throws Refusal if one at work disagrees, if an earlier one of release 0.1 would ignore some
   *     settings, or if none agrees and an earlier one disagrees
   */
  public void reach(Duration patience) throws InterruptedException {
    Deadline latest = Deadline.in(LONGEST_DELAY);
    Deadline deadline = Deadline.in(patience);
    while (!confirmed && refusal == null && !deadline.passed()) {
      say("", topic.hasNewerSettings());
      Thread.sleep(ASK_MILLIS);
      // The wait counts from when this node hears its own question, which load can delay, and
      // from a rival's last answer, since a third node may be about to settle the matter.
      if ((!echoed || rivalAnswered.getAndSet(false)) && !latest.passed()) {
        deadline = Deadline.in(patience);
      }
    }
    if (confirmed && topic.hasNewerSettings()) {
      Thread.sleep(OTHER_ANSWERS_MILLIS);
    }
    if (refusal != null) {
      throw refusal;
    }
    if (!confirmed && rivalry != null) {
      throw rivalry;
    }
    established = true;
  }

  /** Whether this node has come as far as taking part. */
  public boolean isEstablished() {
    return established;
  }

  /** Only a node of release 0.1 cannot answer a versioned question in kind. */
  private void say(String to, boolean versioned) {
    Map<String, Object> fields = new HashMap<>();
    fields.put("to", to);
    fields.put("process", self.process());
    fields.put("node", self.id());
    fields.put(STRATEGY, versioned ? topic.versionedStrategy() : topic.strategyName());
    fields.put(LEDGER, ledger);
    fields.put("since", seniority());
    fields.compute(SOURCE, (name, none) -> topic.settings().sourceQueue());
    notices.send(new Notice(TYPE, fields));
  }

  /** The lower wins. A node that has overruled a rival must not be ignored by it as the later. */
  private long seniority() {
    if (established) {
      return AT_WORK;
    }
    return confirmed && rivalry != null ? AT_WORK + 1 : since;
  }

  void hear(Notice presence) {
    String from = presence.text("process");
    if (from.equals(self.process())) {
      echoed = true;
    }
    if (presence.text("to").isEmpty() && !from.equals(self.process())) {
      say(from, topic.hasNewerSettings() || presence.text(STRATEGY).contains("/"));
    } else if (presence.text("to").equals(self.process())) {
      long theirs = presence.number("since");
      boolean senior = theirs < since || (theirs == since && from.compareTo(self.process()) < 0);
      Refusal conflict = conflict(presence);
      if (conflict == null && theirs == AT_WORK) {
        confirmed = true;
      } else if (theirs == AT_WORK || (senior && ignoresSettings(presence))) {
        refusal = conflict;
      } else if (conflict != null && senior) {
        rivalry = conflict;
        rivalAnswered.set(true);
      }
    }
  }

  /** No third node settles this conflict, since one without newer settings agrees with both. */
  private boolean ignoresSettings(Notice presence) {
    return presence.text(STRATEGY).equals(topic.strategyName()) && topic.hasNewerSettings();
  }

  private @Nullable Refusal conflict(Notice presence) {
    String other =
        "The live node " + Text.quote(presence.text("node")) + " runs the topic " + topic.name();
    String strategy = presence.text(STRATEGY);
    if (ignoresSettings(presence)) {
      return new Refusal(
          other + " on release 0.1, which would ignore some of this node's settings for it.",
          "Upgrade every node first, and add the settings of release 0.2 afterwards.");
    }
    if (!strategy.equals(topic.strategyName()) && !strategy.equals(topic.versionedStrategy())) {
      return new Refusal(
          other
              + " with the strategy "
              + Text.quote(strategy)
              + ", and this one with "
              + topic.strategyName()
              + ".",
          "Set the same "
              + topic.setting("strategy")
              + " everywhere. To change it, let the topic drain and stop all its nodes first.");
    }
    if (!presence.text(LEDGER).equals(ledger)) {
      return new Refusal(
          other + " on another ledger.",
          "Under the strategy claim, all nodes need the same database: set spring.datasource.url.");
    }
    if (!presence.text(SOURCE).equals(Objects.toString(topic.settings().sourceQueue(), ""))) {
      return new Refusal(
          other + " with another source queue than this one, or one of them has none.",
          "Set the same "
              + topic.setting("source-queue")
              + " everywhere. To change it, stop all the topic's nodes first.");
    }
    return null;
  }
}
