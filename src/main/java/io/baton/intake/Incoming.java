package io.baton.intake;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.baton.broker.Delivery;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Identity;
import io.baton.message.Ids;
import io.baton.message.Limits;
import io.baton.message.Unreadable;
import io.baton.route.endpoint.Failures;
import io.baton.support.Causes;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** One delivery on its way through the intake and ingress routes. */
final class Incoming {
  final Delivery delivery;
  final Headers headers;
  final Identity identity;

  /** What the intake route accepted: usually the message, and nothing if a step dropped it. */
  private final List<Message> accepted = new CopyOnWriteArrayList<>();

  /** Why it goes to the dead queue, if it does. */
  volatile @Nullable String reason;

  Incoming(Delivery delivery, Identity identity) {
    this.delivery = delivery;
    this.identity = identity;
    Envelope shown = delivery.envelope();
    try {
      Limits.check(shown);
    } catch (Unreadable e) {
      refuse(e);
      shown = new Envelope(new BasicProperties(), new byte[0]);
    }
    this.headers = new Headers(shown);
  }

  void accept(Message message) {
    accepted.add(message);
  }

  /** None once it is refused, whatever a step that outlasted its timeout may add. */
  List<Message> accepted() {
    return reason == null ? accepted : List.of();
  }

  void refuse(Throwable error) {
    reason =
        Causes.find(error, Unreadable.class)
            .map(Unreadable::getMessage)
            .orElseGet(() -> "A step in the route failed: " + Failures.describe(error));
  }

  boolean isRedrive() {
    return delivery.envelope().headers().containsKey(Envelope.REASON);
  }

  static String msgId(Message message) {
    try {
      return Ids.of(message).msgId();
    } catch (Unreadable e) {
      return ""; // The ingress route will meet the same error, and refuse the message.
    }
  }
}
