package io.baton.intake;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Acknowledges a feed's deliveries in any order, with one call for all that nothing unfinished
 * precedes. One call for each would cost the broker twice the CPU.
 */
final class Acknowledgements {
  /** Stands for the feed's method of the same name. */
  interface Sink {
    void acknowledge(long tag, boolean andAllBefore);
  }

  private final NavigableSet<Long> open = new TreeSet<>();
  private final Sink sink;

  Acknowledgements(Sink sink) {
    this.sink = sink;
  }

  /** Every delivery must come here, in the feed's order, before it is settled. */
  synchronized void expect(long tag) {
    open.add(tag);
  }

  synchronized void settle(List<Long> tags) {
    tags.forEach(open::remove);
    long firstOpen = open.isEmpty() ? Long.MAX_VALUE : open.first();
    tags.stream()
        .filter(tag -> tag < firstOpen)
        .max(Long::compare)
        .ifPresent(tag -> sink.acknowledge(tag, true));
    tags.stream().filter(tag -> tag > firstOpen).forEach(tag -> sink.acknowledge(tag, false));
  }
}
