package io.baton.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.message.Ids;
import io.baton.support.Deadline;
import io.baton.support.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether the service behind a topic's handler is away, as this node's calls show it.
 *
 * <p>It is down once enough batches have failed with no success between, and up at the next
 * success. A message that fails again after another's success is taken for bad itself, and says
 * nothing about the service. An outage is the time from going down until outage.max has passed.
 */
public final class HandlerHealth {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerHealth.class);
  private static final int MAX_REMEMBERED = 10_000;

  private final Topic topic;
  private final LongSupplier nanoTime;

  /** The batches that have failed since the last success. */
  private final Set<String> streak = new HashSet<>();

  /** When each of the latest failing messages last failed, by msgID, the oldest first. */
  private final Map<String, Long> failedAt = new LinkedHashMap<>();

  /** When the latest call began that has succeeded. */
  private final AtomicLong lastGoodStart;

  private volatile boolean hasStreak;
  private volatile boolean down;
  private volatile long outageEnds;
  private volatile int outages;
  private volatile boolean relieved;
  private volatile Ramp ramp = Ramp.OVER;
  private volatile Runnable onRecovery = () -> {};
  private long downSince;
  private long lastFailure;
  private boolean toldOverdue;

  HandlerHealth(Topic topic, LongSupplier nanoTime) {
    this.topic = topic;
    this.nanoTime = nanoTime;
    lastGoodStart = new AtomicLong(nanoTime.getAsLong());
  }

  /** Takes a failure that may mean an outage. Returns whether it is a sign of one. */
  synchronized boolean failed(Ids message, String error) {
    long now = nanoTime.getAsLong();
    Long before = failedAt.remove(message.msgId());
    failedAt.put(message.msgId(), now);
    if (failedAt.size() > MAX_REMEMBERED) {
      failedAt.remove(failedAt.keySet().iterator().next());
    }
    if (down && !isInOutage() && now - lastFailure > longestQuiet().toNanos()) {
      down = false; // The messages of that outage are exhausted, so this may be another.
      streak.clear();
    }
    lastFailure = now;
    if (down && !isInOutage() && !toldOverdue) {
      toldOverdue = true;
      LOG.warn(
          "The handler has been down for longer than {}; failures use attempts again. topic={}",
          topic.setting("outage.max"),
          topic.name());
    }
    if (down || (before != null && lastGoodStart.get() - before > 0)) {
      return false;
    }
    streak.add(message.batch());
    hasStreak = true;
    if (streak.size() >= topic.outageBatches()) {
      goDown(now, error);
    }
    return true;
  }

  /** While a message has attempts left, it fails again within this time. */
  private Duration longestQuiet() {
    TopicSettings settings = topic.settings();
    return settings
        .retry()
        .maxDelay()
        .plus(settings.timeout())
        .plus(topic.callInterval())
        .multipliedBy(2);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
  private void goDown(long now, String error) {
    downSince = now;
    outageEnds = now + topic.outageMax().toNanos();
    toldOverdue = false;
    outages++;
    down = true;
    notifyAll();
    LOG.warn(
        "The handler is down: {} batches have failed in a row. Messages wait, and use no attempts. topic={} error={}",
        streak.size(),
        topic.name(),
        Text.quote(error));
  }

  /** Takes the success of a call that began then. One from before an outage does not end it. */
  void succeeded(long startedAt) {
    lastGoodStart.accumulateAndGet(startedAt, (old, now) -> now - old > 0 ? now : old);
    if (hasStreak && endStreak(startedAt)) {
      onRecovery.run();
    }
  }

  /** Returns whether the handler had been down, and is up now. */
  private synchronized boolean endStreak(long startedAt) {
    boolean wasDown = down;
    if (wasDown && startedAt - downSince < 0) {
      return false;
    }
    if (wasDown) {
      ramp = new Ramp(topic.concurrency(), nanoTime);
      down = false;
      LOG.info(
          "The handler is up again after {} s. topic={}",
          NANOSECONDS.toSeconds(nanoTime.getAsLong() - downSince),
          topic.name());
    }
    streak.clear();
    hasStreak = false;
    notifyAll();
    return wasDown;
  }

  /** Waits, at most for this long, until the streak has ended in a success or in an outage. */
  synchronized void awaitEvidence(Duration patience) {
    Deadline deadline = Deadline.in(patience);
    try {
      while (hasStreak && !down && !deadline.passed()) {
        NANOSECONDS.timedWait(this, deadline.nanosLeft());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public boolean isDown() {
    return down;
  }

  /** Whether only probes may start, and no failure uses an attempt. */
  public boolean isInOutage() {
    return down && (relieved || nanoTime.getAsLong() - outageEnds < 0);
  }

  /** Whether other nodes have taken this one's batches, so that its outage holds nothing up. */
  public boolean isRelieved() {
    return relieved;
  }

  /** While a node is relieved its outage never runs out, or its probes would use attempts. */
  public synchronized void setRelieved(boolean relieved) {
    if (this.relieved && !relieved) {
      outageEnds = nanoTime.getAsLong() + topic.outageMax().toNanos();
    }
    this.relieved = relieved;
  }

  /** How often it has gone down. */
  int outages() {
    return outages;
  }

  /** What limits the calls just after an outage. */
  Ramp ramp() {
    return ramp;
  }

  /** Replaces the earlier listener. It must not block. */
  void onRecovery(Runnable listener) {
    onRecovery = listener;
  }
}
