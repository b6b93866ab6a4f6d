package io.baton.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/** Samples by name, their medians and spreads, and the ratios of those medians. */
final class Results {
  /** One thing to measure. */
  record Case(String name, Callable<Double> run) {}

  record Spread(double lowest, double median, double highest) {}

  private final Map<String, List<Double>> samples = new LinkedHashMap<>();
  private final List<String> ratios = new ArrayList<>();
  private final int rounds;

  Results(int rounds) {
    this.rounds = rounds;
  }

  /**
   * Runs the cases in turn, so that a slow minute falls on all of them. Every other round goes
   * backwards, so that none always inherits the same vacuum.
   */
  void interleave(Case... cases) throws Exception {
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < cases.length; i++) {
        Case each = cases[round % 2 == 0 ? i : cases.length - 1 - i];
        add(each.name(), each.run().call());
      }
    }
  }

  void add(String name, double value) {
    samples.computeIfAbsent(name, key -> new ArrayList<>()).add(value);
    System.out.printf("  %-52s %10s%n", name, format(value));
  }

  Spread spread(String name) {
    double[] sorted = samples.get(name).stream().mapToDouble(value -> value).sorted().toArray();
    int last = sorted.length - 1;
    return new Spread(sorted[0], (sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[last]);
  }

  double median(String name) {
    return spread(name).median();
  }

  /** Of those whose names begin so, the one with the highest median. */
  Spread best(String start) {
    return samples.keySet().stream()
        .filter(name -> name.startsWith(start))
        .map(this::spread)
        .max(Comparator.comparingDouble(Spread::median))
        .orElseThrow();
  }

  void ratio(String name, double value, String target) {
    ratios.add("| " + name + " | " + format(value) + " | " + target + " |");
  }

  /** As Markdown. */
  String report() {
    StringBuilder text =
        new StringBuilder("\n| Measured | Median | Lowest to highest |\n|---|--:|--:|\n");
    samples.forEach(
        (name, values) -> {
          Spread spread = spread(name);
          String range =
              values.size() == 1 ? "" : format(spread.lowest()) + " to " + format(spread.highest());
          text.append("| %s | %s | %s |%n".formatted(name, format(spread.median()), range));
        });
    return text
        + "\n| Comparison | Result | Target |\n|---|--:|--:|\n"
        + String.join("\n", ratios)
        + "\n";
  }

  static String format(double value) {
    return String.format(
        Locale.ROOT,
        value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : value >= 0.1 ? "%.2f" : "%.3f",
        value);
  }
}
