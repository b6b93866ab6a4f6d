package io.baton.intake;

import io.baton.broker.ExchangePublisher;
import io.baton.message.Envelope;
import io.baton.message.Headers;
import io.baton.support.RouteClient;
import org.apache.camel.Exchange;

/** Sends messages that came over HTTP through a topic's publish route. */
public record Submitter(RouteClient route, Screening screening, ExchangePublisher publisher) {
  /**
   * Returns once the broker has confirmed the message, unless a step has dropped it.
   *
   * @throws Exception what the route threw
   */
  public void submit(Envelope envelope) throws Exception {
    Exchange exchange = route.newExchange();
    Submission submission = new Submission(new Headers(envelope), screening, publisher);
    submission.headers().showOn(exchange);
    RouteClient.attach(exchange, Submission.class, submission);
    route.send(exchange);
    if (exchange.getException() != null) {
      throw exchange.getException();
    }
  }
}
