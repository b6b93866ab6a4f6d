package io.baton.route;

import io.baton.config.Topic;
import io.baton.support.Deadline;
import io.baton.support.RouteClient;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.RollbackExchangeException;

/** A route of the user's that a topic's settings name for one moment of a message's way. */
public final class Hook {
  private final Topic topic;
  private final RouteClient route;

  Hook(CamelContext camel, Topic topic, String uri) {
    this.topic = topic;
    route = new RouteClient(camel, uri + "?block=false");
  }

  public Exchange newExchange() {
    return route.newExchange();
  }

  /**
   * Returns false if the route has stopped the message.
   *
   * @throws Exception what the route failed with. A failure that its own error handler has ended
   *     counts too, since the message has then missed the rest of the steps.
   */
  public boolean run(Exchange exchange) throws Exception {
    send(exchange);
    if (exchange.getException() != null) {
      throw exchange.getException();
    }
    Exception caught = exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Exception.class);
    if (caught != null && exchange.getExchangeExtension().isErrorHandlerHandledSet()) {
      throw caught;
    }
    if (exchange.isRollbackOnly() || exchange.isRollbackOnlyLast()) {
      throw new RollbackExchangeException(exchange);
    }
    return !exchange.isRouteStop();
  }

  /** A hook that has a deadline is treated like a handler's call. */
  private void send(Exchange exchange) {
    if (exchange.getProperty(Deadline.PROPERTY) instanceof Long deadline) {
      CallScope scope = CallScope.open(exchange, topic);
      route.send(exchange);
      scope.end(!new Deadline(deadline).passed());
    } else {
      route.send(exchange);
    }
  }
}
