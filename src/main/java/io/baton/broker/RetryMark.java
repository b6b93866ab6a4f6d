package io.baton.broker;

import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Route;
import org.apache.camel.spi.RoutePolicy;
import org.apache.camel.spi.RoutePolicyFactory;
import org.apache.camel.support.RoutePolicySupport;
import org.jspecify.annotations.Nullable;

/**
 * Marks an exchange while it is in a topic's retry route, or in a route that is called from there.
 * Camel's own marks of a failure also stand on a call that can still succeed, as in a redelivery.
 */
final class RetryMark implements RoutePolicyFactory {
  private static final String PROPERTY = RetryMark.class.getName();

  static boolean isOn(Exchange exchange) {
    return exchange.getProperty(PROPERTY) != null;
  }

  @Override
  public @Nullable RoutePolicy createRoutePolicy(CamelContext camel, String id, NamedNode route) {
    return id.startsWith("baton.") && id.endsWith(".retry") ? new Marker() : null;
  }

  private static final class Marker extends RoutePolicySupport {
    @Override
    public void onExchangeBegin(Route route, Exchange exchange) {
      exchange.setProperty(PROPERTY, true);
    }

    @Override
    public void onExchangeDone(Route route, Exchange exchange) {
      exchange.removeProperty(PROPERTY);
    }
  }
}
