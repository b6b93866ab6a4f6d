package io.baton.intake;

import io.baton.ledger.Arrivals;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The decisions for one group: which ids are known, and which messages are staged for its commit.
 * An id is recorded only by that commit, together with its message.
 */
final class Group {
  private static final Logger LOG = LoggerFactory.getLogger(Group.class);

  private final String topic;
  private final long maxBodyBytes;
  private final Function<Collection<String>, List<Arrivals.Known>> ledger;
  private final Set<String> asked = new HashSet<>();
  private final Map<String, Arrivals.Known> known = new HashMap<>();
  private final Map<String, Arrivals.Known> uncommitted;
  private final List<Arrivals.Arrival> staged = new ArrayList<>();
  private int duplicates;
  private int conflicts;

  /** What the staged messages' ids were known as before, which is null unless one is redriven. */
  private final List<Arrivals.@Nullable Known> replaced = new ArrayList<>();

  /** How far the group had come before a delivery. */
  record Mark(int staged, int duplicates, int conflicts) {}

  /**
   * @param uncommitted what the group before knows, if its commit may not have ended
   */
  Group(
      String topic,
      long maxBodyBytes,
      Function<Collection<String>, List<Arrivals.Known>> ledger,
      Map<String, Arrivals.Known> uncommitted) {
    this.uncommitted = uncommitted;
    this.topic = topic;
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

  boolean isKnown(String msgId) {
    return find(msgId) != null;
  }

  private Arrivals.@Nullable Known find(String msgId) {
    if (!asked.contains(msgId)) { // A step in the ingress route changed the id.
      learn(List.of(msgId));
    }
    Arrivals.Known found = known.get(msgId);
    return found != null ? found : uncommitted.get(msgId);
  }

  /** Whether the message is to be stored. If not, it is counted as a duplicate. */
  synchronized boolean admit(Incoming incoming, Message message) {
    requireNotRefused(incoming);
    Ids ids = Ids.of(message);
    Arrivals.Known first = find(ids.msgId());
    if (first == null || (first.state() == MessageState.DEAD && incoming.isRedrive())) {
      return true;
    }
    if (incoming.isRedrive() && first.state() == MessageState.WAITING && first.bury()) {
      throw new Unreadable("Redriven before the ledger had it as dead; redrive it again");
    }
    duplicates++;
    if (!first.batch().equals(ids.batch())
        || first.digest() != Payload.digest(incoming.headers.read(message).body())) {
      conflicts++;
      LOG.warn(
          "Dropped a conflict: this msgID came before with another body or batch. topic={} {}",
          topic,
          ids);
    }
    return false;
  }

  synchronized void stage(Incoming incoming, Message message) {
    requireNotRefused(incoming);
    Ids ids = Ids.of(message);
    Arrivals.Known first = find(ids.msgId());
    if (first != null && first.state() != MessageState.DEAD) {
      throw new Unreadable(
          "Its msgID is in the ledger, and the ingress route did not deduplicate it");
    }
    Envelope envelope = incoming.headers.read(message);
    if (envelope.body().length > maxBodyBytes) {
      throw new Unreadable(
          "Its body has "
              + envelope.body().length
              + " bytes, and the database takes "
              + maxBodyBytes
              + "; raise its max_allowed_packet");
    }
    if (incoming.isRedrive()) {
      Map<String, @Nullable Object> headers = new HashMap<>(envelope.headers());
      headers.remove(Envelope.REASON);
      headers.remove(Envelope.DEAD_ID);
      envelope =
          new Envelope(envelope.properties().builder().headers(headers).build(), envelope.body());
    }
    staged.add(
        new Arrivals.Arrival(
            ids, Payload.of(envelope), first != null, incoming.identity.numberOf(message, ids)));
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
  private static void requireNotRefused(Incoming incoming) {
    if (incoming.reason != null) {
      throw new Unreadable("The message has been refused already");
    }
  }

  synchronized Mark mark() {
    return new Mark(staged.size(), duplicates, conflicts);
  }

  /** Undoes all that was staged and counted since the mark. */
  synchronized void rollBack(Mark mark) {
    for (int last = staged.size() - 1; last >= mark.staged(); last--) {
      Arrivals.Known earlier = replaced.remove(last);
      known.compute(staged.remove(last).ids().msgId(), (id, now) -> earlier);
    }
    duplicates = mark.duplicates();
    conflicts = mark.conflicts();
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

  int duplicates() {
    return duplicates;
  }

  int conflicts() {
    return conflicts;
  }
}
