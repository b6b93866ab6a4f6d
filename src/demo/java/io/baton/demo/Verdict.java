package io.baton.demo;

import io.baton.demo.Recorder.Handled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The checker. It compares what was published with what the handler saw, and trusts nothing that a
 * node says about itself. Each list holds message ids.
 *
 * @param lost published, and never handled
 * @param repeated handled again, listed once for each further time
 * @param reordered handled after a later message of its batch, or begun before the one ahead of it
 *     was answered
 * @param foreign handled, but never published with that batch and body
 */
public record Verdict(
    List<String> lost, List<String> repeated, List<String> reordered, List<String> foreign) {
  private static final int EXAMPLES = 5;

  private record Published(Sent message, int rank) {}

  private record Latest(int rank, long answeredNanos) {}

  /**
   * Judges a run.
   *
   * @param published in the order in which the broker accepted them; of two with one id, the first
   *     counts
   * @param handled in the order in which they succeeded
   */
  public static Verdict of(List<Sent> published, List<Handled> handled) {
    Map<String, Published> expected = new LinkedHashMap<>();
    for (Sent message : published) {
      expected.putIfAbsent(message.msgId(), new Published(message, expected.size()));
    }
    Set<String> seen = new HashSet<>();
    Map<String, Latest> latestByBatch = new HashMap<>();
    List<String> repeated = new ArrayList<>();
    List<String> reordered = new ArrayList<>();
    List<String> foreign = new ArrayList<>();
    for (Handled success : handled) {
      Call call = success.call();
      Published origin = expected.get(call.msgId());
      if (origin == null || !matches(origin.message(), call)) {
        foreign.add(call.msgId());
        continue;
      }
      if (!seen.add(call.msgId())) {
        repeated.add(call.msgId());
      }
      String batch = call.batchNo();
      if (batch == null) {
        continue;
      }
      Latest latest = latestByBatch.get(batch);
      if (latest != null && breaksOrder(latest, origin.rank(), call)) {
        reordered.add(call.msgId());
      }
      if (latest == null || origin.rank() > latest.rank()) {
        latestByBatch.put(batch, new Latest(origin.rank(), success.answeredNanos()));
      }
    }
    List<String> lost = expected.keySet().stream().filter(id -> !seen.contains(id)).toList();
    return new Verdict(lost, List.copyOf(repeated), List.copyOf(reordered), List.copyOf(foreign));
  }

  private static boolean matches(Sent message, Call call) {
    return Objects.equals(message.batchNo(), call.batchNo()) && message.body().equals(call.body());
  }

  private static boolean breaksOrder(Latest latest, int rank, Call call) {
    boolean overlaps = call.arrivedNanos() - latest.answeredNanos() < 0;
    return rank < latest.rank() || (rank > latest.rank() && overlaps);
  }

  /** Every message was handled once, in order. */
  public boolean isClean() {
    return isCleanButForRepeats() && repeated.isEmpty();
  }

  /** What must hold even after a crash, which may repeat the messages that were in the handler. */
  public boolean isCleanButForRepeats() {
    return lost.isEmpty() && reordered.isEmpty() && foreign.isEmpty();
  }

  @Override
  public String toString() {
    return String.join(
        ", ",
        describe(lost, "lost"),
        describe(repeated, "repeated"),
        describe(reordered, "reordered"),
        describe(foreign, "altered or unknown"));
  }

  private static String describe(List<String> ids, String fault) {
    String examples = String.join(" ", ids.subList(0, Math.min(EXAMPLES, ids.size())));
    String more = ids.size() > EXAMPLES ? " ..." : "";
    return ids.size() + " " + fault + (ids.isEmpty() ? "" : " (" + examples + more + ")");
  }
}
