package io.baton.intake;

import io.baton.broker.Publisher;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.message.Identity;
import io.baton.support.Pipe;
import java.io.IOException;
import org.apache.camel.Exchange;
import org.apache.camel.Message;

/** A message that came over HTTP, in the publish route. */
public record Submission(Headers headers, Identity identity, Publisher publisher) {
  /**
   * Returns once the broker has confirmed it, unless a step has dropped it.
   *
   * @throws Exception what the route threw
   */
  public static void send(Pipe route, Envelope envelope, Identity identity, Publisher publisher)
      throws Exception {
    Exchange exchange = route.newExchange();
    Submission submission = new Submission(new Headers(envelope), identity, publisher);
    submission.headers.showOn(exchange);
    Pipe.attach(exchange, Submission.class, submission);
    route.send(exchange);
    if (exchange.getException() != null) {
      throw exchange.getException();
    }
  }

  /** Refuses now, with the cause, what would otherwise go to the dead queue. */
  void check(Message message) {
    identity.of(headers.readWithIds(message));
  }

  void publish(Message message) throws IOException, InterruptedException {
    publisher.publish(headers.readWithIds(message));
  }
}
