package io.baton.fault;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Faults that depend on a seed alone. Kinds are dealt from shuffled decks, so that none stays out
 * by chance: the first deck has one of each, and the others have them by weight.
 */
final class Schedule {
  private static final int SHORTEST_GAP_MILLIS = 500;
  private static final int LONGEST_GAP_MILLIS = 7000;

  private final Random random;
  private final List<Kind> kinds;
  private final List<Kind> deck;
  private final Map<String, Long> busyUntil = new HashMap<>();
  private long now;

  private Schedule(long seed, List<Kind> kinds) {
    random = new Random(seed);
    this.kinds = kinds;
    deck = new ArrayList<>(kinds);
  }

  /** An endless stream. */
  static Stream<Fault> of(long seed, List<Kind> kinds) {
    return Stream.generate(new Schedule(seed, kinds)::next);
  }

  private Fault next() {
    if (deck.isEmpty()) {
      kinds.forEach(kind -> deck.addAll(Collections.nCopies(kind.weight, kind)));
    }
    Kind kind = deck.remove(random.nextInt(deck.size()));
    Duration gap = between(SHORTEST_GAP_MILLIS, LONGEST_GAP_MILLIS);
    Duration lasts = between(kind.shortest, kind.longest);
    now += gap.toMillis();
    int first = random.nextInt(Site.NODES.size());
    Fault fault =
        Stream.iterate(first, target -> (target + 1) % Site.NODES.size())
            .limit(Site.NODES.size())
            .map(target -> new Fault(kind, target, gap, lasts))
            .min(Comparator.comparingLong(this::earliestStart))
            .orElseThrow();
    now = earliestStart(fault);
    busyUntil.put(fault.occupies(), now + lasts.toMillis() + kind.recovery);
    return fault;
  }

  private long earliestStart(Fault fault) {
    return Math.max(now, busyUntil.getOrDefault(fault.occupies(), 0L));
  }

  private Duration between(int shortest, int longest) {
    return Duration.ofMillis(shortest + random.nextInt(longest - shortest));
  }
}
