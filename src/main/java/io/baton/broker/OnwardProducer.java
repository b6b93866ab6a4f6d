package io.baton.broker;

import static org.apache.camel.component.springrabbit.SpringRabbitMQConstants.EXCHANGE_OVERRIDE_NAME;
import static org.apache.camel.component.springrabbit.SpringRabbitMQConstants.ROUTING_OVERRIDE_KEY;

import io.baton.support.Deadline;
import java.util.Objects;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.component.springrabbit.SpringRabbitMQEndpoint;
import org.apache.camel.component.springrabbit.SpringRabbitMQHelper;
import org.apache.camel.component.springrabbit.SpringRabbitMQProducer;

/**
 * Publishes a handler's message, and fails unless a queue has confirmed it. A request that awaits a
 * reply, and an exchange that is no delivery, get Camel's own behaviour.
 */
final class OnwardProducer extends SpringRabbitMQProducer {
  private final OnwardLinks links;

  OnwardProducer(SpringRabbitMQEndpoint endpoint, OnwardLinks links) {
    super(endpoint);
    this.links = links;
  }

  @Override
  protected boolean processInOnly(Exchange exchange, AsyncCallback callback) {
    Long deadline = exchange.getProperty(Deadline.PROPERTY, Long.class);
    if (deadline == null || isInRetryRoute(exchange)) {
      return super.processInOnly(exchange, callback);
    }
    try {
      publish(exchange, new Deadline(deadline));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      exchange.setException(e);
    } catch (Exception e) {
      exchange.setException(e);
    }
    callback.done(true);
    return true;
  }

  /**
   * The call has failed by then, and its time may be up. An alert from there must still go out, and
   * must not keep that route from its choice.
   */
  private static boolean isInRetryRoute(Exchange exchange) {
    return exchange.getProperty(ExchangePropertyKey.FAILURE_ROUTE_ID) instanceof String route
        && route.startsWith("baton.")
        && route.endsWith(".delivery");
  }

  private void publish(Exchange exchange, Deadline deadline) throws Exception {
    SpringRabbitMQEndpoint endpoint = getEndpoint();
    Message message = exchange.getMessage();
    String name =
        Objects.toString(message.removeHeader(EXCHANGE_OVERRIDE_NAME), endpoint.getExchangeName());
    String key =
        Objects.toString(message.removeHeader(ROUTING_OVERRIDE_KEY), endpoint.getRoutingKey());
    // A call begins in its topic's delivery route.
    links
        .of(endpoint.getConnectionFactory(), String.valueOf(exchange.getFromRouteId()))
        .publish(
            new OnwardChannel.Publish(
                SpringRabbitMQHelper.isDefaultExchange(name) ? "" : name,
                key,
                OnwardMessage.of(exchange, endpoint)),
            deadline);
  }
}
