package io.baton.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;

/** Prints a trial's figures, and gathers those that break a promise. */
final class Report {
  private final History history;
  private final Regime regime;
  private final List<String> broken = new ArrayList<>();
  private final LocalTime now = LocalTime.now();
  private final long nowNanos = System.nanoTime();

  Report(History history, Regime regime, Duration took) {
    this.history = history;
    this.regime = regime;
    figure("seconds", took.toSeconds());
  }

  /** Promise 4, with the default lease. */
  static Duration promisedFailover(Kind kind) {
    return Duration.ofSeconds(kind == Kind.KILL ? 2 : 12);
  }

  void faults(Map<Kind, Integer> suffered) {
    figure("faults", suffered.values().stream().mapToInt(Integer::intValue).sum());
    suffered.forEach((kind, count) -> figure("  " + kind, count));
  }

  /** Has the checker judge the calls, and writes them all to the file. */
  void calls(Path file) {
    Findings findings = Checker.check(history, regime);
    int messages = history.firstSentNanos().size();
    figure("messages published", messages);
    figure("duplicates published", history.published().size() - messages);
    figure("repeats", findings.verdict().repeated().size());
    figure("late calls", findings.late().size());
    figure("lost", findings.verdict().lost().size());
    figure("reordered", findings.verdict().reordered().size());
    figure("altered or unknown", findings.verdict().foreign().size());
    figure("other rules broken", findings.breaches().size());
    if (!findings.promisesKept()) {
      broken.add(findings.toString());
    }
    try {
      Files.write(file, history.calls().stream().map(c -> at(c.arrivedNanos()) + " " + c).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Other faults can stand in a failover's way, so only one that came alone is judged. */
  void failovers(List<Timings.Loss> losses) {
    Map<String, List<Duration>> times = new TreeMap<>();
    for (Timings.Loss loss : losses) {
      Timings.failover(loss, history.calls())
          .ifPresent(
              took -> {
                String name = loss.kind() + (loss.alone() ? ", alone" : ", among others");
                times.computeIfAbsent(name, unused -> new ArrayList<>()).add(took);
                if (loss.alone() && took.compareTo(limit(loss.kind())) > 0) {
                  broken.add("The %s at %s took %s".formatted(loss.kind(), at(loss.nanos()), took));
                }
              });
    }
    times.forEach(
        (name, all) ->
            System.out.printf(
                "failovers in ms after a %s: %s%n",
                name, all.stream().map(Duration::toMillis).sorted().toList()));
  }

  /** A frozen transaction keeps its locks for up to the default {@code timeout}. */
  private Duration limit(Kind kind) {
    boolean locks = kind == Kind.LONG_FREEZE && regime.has(Feature.TRANSACTIONAL);
    return promisedFailover(kind).plusSeconds(locks ? 30 : 0);
  }

  void stalls(Map<String, Long> confirmedNanos, NavigableSet<Long> told) {
    Timings.Stall longest =
        Collections.max(
            Timings.stalls(history, confirmedNanos, told),
            Comparator.comparing(Timings.Stall::took));
    figure("longest silent stall, ms", longest.took().toMillis());
    if (longest.took().compareTo(Timings.LONGEST_SILENCE) > 0) {
      broken.add(
          "No node told why %s waited from %s on"
              .formatted(longest.msgId(), at(longest.fromNanos())));
    }
  }

  void figure(String name, long value) {
    System.out.printf("%-26s %8d%n", name, value);
  }

  void mustBeZero(String name, long value) {
    figure(name, value);
    if (value != 0) {
      broken.add(value + " " + name);
    }
  }

  void conclude() {
    assertThat(broken).as("broken promises").isEmpty();
    System.out.println("No promise was broken.");
  }

  private LocalTime at(long nanos) {
    return now.plusNanos(nanos - nowNanos);
  }
}
