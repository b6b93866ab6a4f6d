package io.baton.demo;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The moment at which a node was killed or frozen, and what the handler saw of its batches after.
 *
 * @param nanos on the clock of {@link System#nanoTime}
 */
public record Crash(String node, long nanos) {
  /** A batch's last call from the node, and its first from another. */
  public record Move(Call last, Call next) {}

  public static Crash now(String node) {
    return new Crash(node, System.nanoTime());
  }

  /** One for each batch that has gone on elsewhere since. The calls are in order of arrival. */
  public List<Move> moves(List<Call> calls) {
    Map<String, Call> latest = new HashMap<>();
    Map<String, Move> moves = new HashMap<>();
    for (Call call : calls) {
      String batch = call.batchNo() == null ? "message " + call.msgId() : "batch " + call.batchNo();
      Call last = latest.put(batch, call);
      if (last != null
          && last.node().equals(node)
          && !call.node().equals(node)
          && call.arrivedNanos() - nanos > 0) {
        moves.putIfAbsent(batch, new Move(last, call));
      }
    }
    return List.copyOf(moves.values());
  }

  /** The time until the last of the node's batches went on. Empty if none has. */
  public Optional<Duration> pause(List<Call> calls) {
    return moves(calls).stream()
        .map(move -> Duration.ofNanos(move.next().arrivedNanos() - nanos))
        .max(Comparator.naturalOrder());
  }

  /**
   * The repeats that this crash does not excuse. For each of the node's batches it excuses one: of
   * the message that the node called last, and only with a higher epoch.
   */
  public List<String> unexcused(List<String> repeated, List<Call> calls) {
    List<String> rest = new ArrayList<>(repeated);
    for (Move move : moves(calls)) {
      if (move.next().msgId().equals(move.last().msgId())
          && move.next().epoch() > move.last().epoch()) {
        rest.remove(move.last().msgId());
      }
    }
    return List.copyOf(rest);
  }
}
