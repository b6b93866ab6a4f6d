package io.baton.fault;

import io.baton.demo.Call;
import io.baton.demo.Sent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;

/** How long work stood still, as the handler saw it. */
final class Timings {
  /** Promise 9. */
  static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

  /** An earlier call of a lost node's was under way. A later one shows that it has woken. */
  private static final Duration UNDER_WAY = Duration.ofSeconds(8);

  /**
   * A node's death or long freeze.
   *
   * @param alone whether all was calm before it, and no other fault came until its work had moved
   */
  record Loss(Kind kind, String node, long nanos, boolean alone) {}

  /** A time in which a message was next in its batch, was not handled, and no node said why. */
  record Stall(String msgId, long fromNanos, Duration took) {}

  private Timings() {}

  /**
   * Until the last of the lost node's batches has gone on: with a higher epoch, or else when the
   * node woke. Empty if the node had no batch.
   */
  static Optional<Duration> failover(Loss loss, List<Call> calls) {
    Map<String, Call> owned = new HashMap<>();
    Optional<Duration> failover = Optional.empty();
    for (Call call : calls) {
      long since = call.arrivedNanos() - loss.nanos();
      Call last = owned.get(call.batchNo());
      if (since < 0 && call.node().equals(loss.node()) && call.batchNo().startsWith(Sent.ORDER)) {
        owned.put(call.batchNo(), call);
      } else if (since < 0) {
        owned.remove(call.batchNo());
      } else if (last != null && (call.epoch() > last.epoch() || since > UNDER_WAY.toNanos())) {
        owned.remove(call.batchNo());
        failover = Optional.of(Duration.ofNanos(since));
      }
    }
    return failover;
  }

  /**
   * The longest silent stall of each message.
   *
   * @param told when the nodes' health named a problem, or none of them answered
   */
  static List<Stall> stalls(
      History history, Map<String, Long> confirmedNanos, NavigableSet<Long> told) {
    Map<String, Long> done = new HashMap<>();
    history.handled().forEach(h -> done.putIfAbsent(h.call().msgId(), h.answeredNanos()));
    Map<String, Long> freeSince = new HashMap<>();
    List<Stall> stalls = new ArrayList<>();
    for (Sent message : history.expected()) {
      long confirmed = confirmedNanos.get(message.msgId());
      long from = Math.max(confirmed, freeSince.getOrDefault(message.batchNo(), confirmed));
      long until = done.getOrDefault(message.msgId(), from); // The verdict names the lost.
      freeSince.put(message.batchNo(), until);
      if (until > from) {
        stalls.add(longestSilence(message.msgId(), from, until, told));
      }
    }
    return stalls;
  }

  private static Stall longestSilence(String id, long from, long until, NavigableSet<Long> told) {
    List<Long> ends = new ArrayList<>(told.subSet(from, until));
    ends.add(until);
    Stall longest = new Stall(id, from, Duration.ZERO);
    long since = from;
    for (long end : ends) {
      if (end - since > longest.took().toNanos()) {
        longest = new Stall(id, since, Duration.ofNanos(end - since));
      }
      since = end;
    }
    return longest;
  }
}
