package io.baton.lane;

import io.baton.ledger.SqlErrors;
import io.baton.ledger.Timeline;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** One walk through the waiting messages in the order of a time, up to when it began. */
final class Pass {
  private static final int ROWS = 5000;

  /** Reads the batches by name, which takes one step for each, however many messages it holds. */
  interface Names {
    /**
     * Empty if there are too many, or if they cannot be had.
     *
     * @param evenMany whether the order matters less than getting past a very long batch
     */
    Optional<List<String>> all(boolean evenMany);
  }

  private final Timeline timeline;
  private final Timeline.Order order;
  private final Names names;
  private final long began;
  private final Queue<Timeline.Entry> found = new ArrayDeque<>();

  /** The time up to which it has read. */
  private long reached;

  /** The most time that one page covers. It shrinks when finished rows make a page too slow. */
  private long span;

  private @Nullable Long firstFound;
  private boolean allRead;
  private boolean metLongBatch;

  Pass(Timeline timeline, Timeline.Order order, long after, long began, Names names) {
    this.timeline = timeline;
    this.order = order;
    this.names = names;
    this.began = began;
    reached = after;
    span = Math.max(0, began - after);
  }

  /** At most this many batches. If the ledger fails, the call can be repeated. */
  List<Timeline.Entry> next(int count) {
    if (found.isEmpty() && !allRead) {
      readPage();
    }
    return Stream.generate(found::poll).limit(count).takeWhile(Objects::nonNull).toList();
  }

  private void readPage() {
    boolean last = reached + span >= began;
    // What was stored later than "now" is from before the database's clock was set back.
    long end = order == Timeline.Order.STORED ? Long.MAX_VALUE : began;
    Timeline.Page page;
    try {
      page = timeline.page(order, reached, last ? end : reached + span, ROWS);
    } catch (DataAccessException e) {
      if (!SqlErrors.isTransactionSpent(e) || span < 1000) {
        throw e;
      }
      span = Math.min(span, began - reached) / 8;
      return;
    }
    List<Timeline.Entry> entries = page.entries();
    Map<String, Timeline.Entry> byBatch = new LinkedHashMap<>();
    entries.forEach(entry -> byBatch.merge(entry.batch(), entry, Pass::head));
    if (page.full() && !entries.isEmpty()) {
      reached = entries.get(entries.size() - 1).time();
    } else if (!page.full()) {
      reached = last ? began : reached + span;
      span *= 2;
    }
    allRead = reached >= began;
    boolean first = firstFound == null;
    if (first && !entries.isEmpty()) {
      firstFound = entries.get(0).time();
    }
    boolean isLong = !metLongBatch && byBatch.size() < ROWS / 50;
    if (page.full() && !allRead && (first || isLong)) {
      metLongBatch |= isLong;
      Optional<List<String>> all = names.all(isLong);
      for (String name : all.orElse(List.of())) {
        byBatch.putIfAbsent(name, new Timeline.Entry(name, reached, 0, false));
      }
      allRead = all.isPresent();
    }
    found.addAll(byBatch.values());
  }

  /** Only a batch's head can be dated. */
  private static Timeline.Entry head(Timeline.Entry one, Timeline.Entry other) {
    return other.dated() ? other : one;
  }

  boolean hasEnded() {
    return allRead && found.isEmpty();
  }

  long began() {
    return began;
  }

  /** The time of the first message that it has found. */
  Optional<Long> firstFound() {
    return Optional.ofNullable(firstFound);
  }
}
