package io.baton.intake;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Ids;
import io.baton.message.Limits;
import io.baton.message.Marks;
import io.baton.message.Unreadable;
import io.baton.route.endpoint.Failures;
import io.baton.support.Causes;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * One message on its way through the intake and ingress routes. It is a whole delivery or an
 * element of one, and is stored, dropped or refused by itself.
 */
final class Candidate {
  /** What goes to the dead queue if it is refused. A redrive can begin again from there. */
  final Envelope original;

  /** The same after the hook before-identify. */
  final Envelope envelope;

  /** Not null if it has died in the handler, and so has been prepared before. */
  final @Nullable Ids storedIds;

  final Headers headers;

  /** What the intake route accepted: usually the message, and nothing if a step dropped it. */
  private final List<Message> accepted = new CopyOnWriteArrayList<>();

  /** Why it goes to the dead queue, if it does. */
  volatile @Nullable String reason;

  /** The setting whose filter or hook has turned it down, if one has. */
  volatile @Nullable String filteredBy;

  private Candidate(Envelope original, Envelope envelope, @Nullable Ids storedIds) {
    this.original = original;
    this.envelope = envelope;
    this.storedIds = storedIds;
    headers = new Headers(envelope);
  }

  /** One that is past a limit is refused at once, and shows nothing to a route. */
  static Candidate of(Envelope original, Envelope envelope) {
    try {
      Limits.check(envelope);
      return new Candidate(original, envelope, Marks.storedIds(envelope));
    } catch (Unreadable e) {
      Candidate refused =
          new Candidate(original, new Envelope(new BasicProperties(), new byte[0]), null);
      refused.refuse(e);
      return refused;
    }
  }

  boolean isInPlay() {
    return reason == null && filteredBy == null;
  }

  void accept(Message message) {
    accepted.add(message);
  }

  /** None once it is refused, whatever a step that outlasted its timeout may add. */
  List<Message> accepted() {
    return reason == null ? accepted : List.of();
  }

  /** Keeps those of the accepted messages that a hook lets through, as it has left them. */
  void keepOnly(List<Message> messages) {
    accepted.clear();
    accepted.addAll(messages);
  }

  void refuse(Throwable error) {
    reason =
        Causes.find(error, Unreadable.class)
            .map(Unreadable::getMessage)
            .orElseGet(() -> "A step in the route failed: " + Failures.describe(error));
  }

  boolean isRedrive() {
    return original.headers().containsKey(Envelope.REASON);
  }

  /** A message that has died in the handler keeps its ids, whatever a step makes of them. */
  Ids ids(Message message) {
    return storedIds != null && accepted.size() == 1 ? storedIds : Ids.of(message);
  }

  String msgId(Message message) {
    try {
      return ids(message).msgId();
    } catch (Unreadable e) {
      return ""; // The ingress route will meet the same error, and refuse the message.
    }
  }
}
