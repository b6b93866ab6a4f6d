package io.baton.support;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * What a topic's parts on this node say about work that they cannot move. Nothing here stays by
 * mistake: a part that keeps failing keeps noting so, and a note that is not repeated runs out. The
 * texts need no token to be read, so they hold no id and nothing else from a message.
 */
public final class Problems {
  /** Work that has not moved for this long is held up. */
  public static final Duration STALL = Duration.ofSeconds(15);

  /** Longer than the pause between two tries of a ledger call, a handler call or a group. */
  private static final Duration NOTE_LASTS = Duration.ofSeconds(3);

  /** A later text of one kind replaces the earlier. */
  public enum Kind {
    DATABASE_REFUSES(true),
    RECEIPTS(true),
    STORING(false),
    SOURCE_QUEUE(false),
    INTAKE_STEP(false),
    CALL(false),
    DEAD_QUEUE(false);

    private final boolean stopsTheNode;

    Kind(boolean stopsTheNode) {
      this.stopsTheNode = stopsTheNode;
    }
  }

  /** A text, and when a note runs out or an activity counts as stalled. */
  private record Timed(String text, Deadline deadline) {}

  private final String topic;
  private final LogBudget log;
  private final Map<Kind, Timed> notes = new EnumMap<>(Kind.class);
  private final Map<Kind, Timed> activities = new EnumMap<>(Kind.class);
  private final Map<Kind, Throttle> logs = new EnumMap<>(Kind.class);

  public Problems(String topic) {
    this.topic = topic;
    log = new LogBudget(topic);
  }

  /** What the topic may log about single messages. */
  public LogBudget log() {
    return log;
  }

  /** Says that something has just failed. Each kind is logged at most once a minute. */
  public void note(Kind kind, String text) {
    note(kind, text, NOTE_LASTS);
  }

  /** The same for a part that tries less often. */
  public synchronized void note(Kind kind, String text, Duration lasts) {
    notes.put(kind, new Timed(text, Deadline.in(lasts)));
    if (logs.computeIfAbsent(kind, first -> new Throttle()).allows()) {
      LoggerFactory.getLogger(Problems.class).warn("{} topic={}", text, topic);
    }
  }

  /**
   * Says that work has begun, which is a problem if it has not ended within {@link #STALL}. Saying
   * it again changes the text, and not the time.
   */
  public synchronized void begin(Kind kind, String text) {
    Timed earlier = activities.get(kind);
    activities.put(
        kind, new Timed(text, earlier == null ? Deadline.in(STALL) : earlier.deadline()));
  }

  public synchronized void end(Kind kind) {
    activities.remove(kind);
  }

  public synchronized boolean has(Kind kind) {
    notes.values().removeIf(note -> note.deadline().passed());
    return notes.containsKey(kind);
  }

  /** The first problem that keeps this node from working at all. */
  public synchronized Optional<String> whyNotReady() {
    return Stream.of(Kind.values())
        .filter(kind -> kind.stopsTheNode && has(kind))
        .findFirst()
        .map(notes::get)
        .map(Timed::text);
  }

  public synchronized List<String> all() {
    return Stream.concat(
            notes.values().stream().filter(note -> !note.deadline().passed()),
            activities.values().stream().filter(activity -> activity.deadline().passed()))
        .map(Timed::text)
        .toList();
  }
}
