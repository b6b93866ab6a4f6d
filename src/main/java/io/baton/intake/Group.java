package io.baton.intake;

import io.baton.ledger.Arrivals;
import io.baton.ledger.model.IntakeCounts;
import io.baton.ledger.model.MessageState;
import io.baton.ledger.model.Payload;
import io.baton.message.Envelope;
import io.baton.message.Ids;
import io.baton.message.Unreadable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * The decisions for one group: which ids are known, and which messages are staged for its commit.
 * An id is recorded only by that commit, together with its message.
 */
final class Group {

  private final Admission admission;
  private final long maxBodyBytes;
  private final Function<Collection<String>, List<Arrivals.Known>> ledger;
  private final Set<String> asked = new HashSet<>();
  private final Map<String, Arrivals.Known> known = new HashMap<>();
  private final Map<String, Arrivals.Known> uncommitted;
  private final List<Arrivals.Arrival> staged = new ArrayList<>();
  private IntakeCounts counts = IntakeCounts.NONE;

  /** What is counted although its message is refused, so that no rollback takes it back. */
  private IntakeCounts lasting = IntakeCounts.NONE;

  /** What the staged messages' ids were known as before, which is null unless one is redriven. */
  private final List<Arrivals.@Nullable Known> replaced = new ArrayList<>();

  /** How far the group had come before a delivery. */
  record Mark(int staged, IntakeCounts counts) {}

  /**
   * @param uncommitted what the group before knows, if its commit may not have ended
   */
  Group(
      Admission admission,
      long maxBodyBytes,
      Function<Collection<String>, List<Arrivals.Known>> ledger,
      Map<String, Arrivals.Known> uncommitted) {
    this.uncommitted = uncommitted;
    this.admission = admission;
    this.maxBodyBytes = maxBodyBytes;
    this.ledger = ledger;
  }

  /** Asks the ledger about all these ids in one round trip. */
  void learn(Collection<String> msgIds) {
    List<String> fresh = msgIds.stream().filter(id -> !asked.contains(id)).distinct().toList();
    if (!fresh.isEmpty()) {
      ledger.apply(fresh).forEach(row -> known.put(row.msgId(), row));
      asked.addAll(fresh);
    }
  }

  /** Whether the ledger has the message, so that passing over it loses nothing. */
  boolean has(Candidate candidate, Message message) {
    Arrivals.Known first = find(candidate.msgId(message));
    try {
      return first != null && !(admission.keepsConflicts() && conflicts(first, candidate, message));
    } catch (Unreadable e) {
      return false; // The ingress route will meet the same error.
    }
  }

  private static boolean conflicts(Arrivals.Known first, Candidate candidate, Message message) {
    return !first.batch().equals(candidate.ids(message).batch())
        || first.digest() != Payload.digest(candidate.headers.read(message).body());
  }

  private Arrivals.@Nullable Known find(String msgId) {
    if (!asked.contains(msgId)) { // A step in the ingress route changed the id.
      learn(List.of(msgId));
    }
    Arrivals.Known found = known.get(msgId);
    return found != null ? found : uncommitted.get(msgId);
  }

  /** Whether the message is to be stored. If not, it is counted as a duplicate. */
  synchronized boolean admit(Candidate candidate, Message message) {
    requireNotRefused(candidate);
    Ids ids = candidate.ids(message);
    Arrivals.Known first = find(ids.msgId());
    if (first == null || (first.state() == MessageState.DEAD && candidate.isRedrive())) {
      return true;
    }
    if (candidate.isRedrive() && first.state() == MessageState.WAITING && first.bury()) {
      throw new Unreadable("Redriven before the ledger had it as dead; redrive it again");
    }
    if (conflicts(first, candidate, message)) {
      count(IntakeCounts.CONFLICT, () -> admission.conflict(ids));
    }
    counts = counts.plus(IntakeCounts.DUPLICATE);
    return false;
  }

  /** Counts a finding, whether or not its consequence is to refuse the message. */
  private void count(IntakeCounts finding, Runnable consequence) {
    try {
      consequence.run();
      counts = counts.plus(finding);
    } catch (Unreadable e) {
      count(finding);
      throw e;
    }
  }

  synchronized void count(IntakeCounts more) {
    lasting = lasting.plus(more);
  }

  synchronized void stage(Candidate candidate, Message message) {
    requireNotRefused(candidate);
    Ids ids = candidate.ids(message);
    Arrivals.Known first = find(ids.msgId());
    if (first != null && first.state() != MessageState.DEAD) {
      throw new Unreadable(
          "Its msgID is in the ledger, and the ingress route did not deduplicate it");
    }
    if (admission.isUnbatched(candidate, ids)) {
      count(IntakeCounts.UNBATCHED, () -> admission.unbatched(candidate, ids));
    }
    Envelope envelope = candidate.headers.read(message);
    if (envelope.body().length > maxBodyBytes) {
      throw new Unreadable(
          "Its body has "
              + envelope.body().length
              + " bytes, and the database takes "
              + maxBodyBytes
              + "; raise its max_allowed_packet");
    }
    staged.add(admission.arrival(candidate, message, envelope, first != null));
    replaced.add(
        known.put(
            ids.msgId(),
            new Arrivals.Known(
                ids.msgId(),
                ids.batch(),
                Payload.digest(envelope.body()),
                MessageState.WAITING,
                false)));
  }

  /** A step that outlasted its timeout may come back long after its group has gone on. */
  private static void requireNotRefused(Candidate candidate) {
    if (candidate.reason != null) {
      throw new Unreadable("The message has been refused already");
    }
  }

  synchronized Mark mark() {
    return new Mark(staged.size(), counts);
  }

  /** Undoes all that was staged and counted since the mark. */
  synchronized void rollBack(Mark mark) {
    for (int last = staged.size() - 1; last >= mark.staged(); last--) {
      Arrivals.Known earlier = replaced.remove(last);
      known.compute(staged.remove(last).ids().msgId(), (id, now) -> earlier);
    }
    counts = mark.counts();
  }

  long maxBodyBytes() {
    return maxBodyBytes;
  }

  Map<String, Arrivals.Known> known() {
    return known;
  }

  List<Arrivals.Arrival> staged() {
    return staged;
  }

  synchronized IntakeCounts counts() {
    return counts.plus(lasting);
  }
}
