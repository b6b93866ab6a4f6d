package io.baton.lane;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lanes that an outage holds back, and which of them makes the best probe. */
final class HeldLanes {
  private final Set<Lane> untried = new LinkedHashSet<>();
  private final Set<Lane> failed = new LinkedHashSet<>();
  private final Set<Lane> parked = new LinkedHashSet<>();

  /** Of those without a failure, the one whose message was stored last, unless it was a probe. */
  private @Nullable Lane newest;

  void add(Lane lane) {
    if (lane.hasFailed()) {
      (lane.history.parked() ? parked : failed).add(lane);
    } else {
      untried.add(lane);
      if (newest == null || group(lane) >= group(newest)) {
        newest = lane;
      }
    }
  }

  private static long group(Lane lane) {
    return lane.cache.getFirst().group();
  }

  void remove(Lane lane) {
    newest = lane.equals(newest) ? null : newest;
    untried.remove(lane);
    failed.remove(lane);
    parked.remove(lane);
  }

  /** The lane that would make the worst probe. */
  Optional<Lane> leastUseful() {
    return Stream.of(parked, failed, untried).flatMap(Set::stream).findFirst();
  }

  List<Lane> all() {
    return Stream.of(untried, failed, parked).flatMap(Set::stream).toList();
  }

  /**
   * Prefers a message that has not failed. Bad ones often come in a run, so that is the newest if
   * one has come since the last probe, and otherwise any.
   */
  Optional<Lane> probe(boolean evenFailed) {
    if (newest != null) {
      return Optional.of(newest);
    }
    if (!untried.isEmpty()) {
      return untried.stream().skip(ThreadLocalRandom.current().nextInt(untried.size())).findFirst();
    }
    return evenFailed
        ? (failed.isEmpty() ? parked : failed).stream().findFirst()
        : Optional.empty();
  }
}
