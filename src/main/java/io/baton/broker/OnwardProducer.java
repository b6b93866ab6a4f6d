package io.baton.broker;

import static org.apache.camel.component.springrabbit.SpringRabbitMQConstants.EXCHANGE_OVERRIDE_NAME;
import static org.apache.camel.component.springrabbit.SpringRabbitMQConstants.ROUTING_OVERRIDE_KEY;

import io.baton.route.CallScope;
import io.baton.support.Deadline;
import java.util.Objects;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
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
    // In the retry route the call has failed, and its time may be up. An alert from there must
    // still go out, and must not keep that route from its choice.
    if (deadline == null || RetryMark.isOn(exchange)) {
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

  private void publish(Exchange exchange, Deadline deadline) throws Exception {
    SpringRabbitMQEndpoint endpoint = getEndpoint();
    Message message = exchange.getMessage();
    String name =
        Objects.toString(message.removeHeader(EXCHANGE_OVERRIDE_NAME), endpoint.getExchangeName());
    String key =
        Objects.toString(message.removeHeader(ROUTING_OVERRIDE_KEY), endpoint.getRoutingKey());
    CallScope call = CallScope.of(exchange); // Null if a step has removed the property.
    String caller = call == null ? "baton.onward" : call.topic().id("delivery");
    links
        .of(endpoint.getConnectionFactory(), caller)
        .publish(
            new OnwardChannel.Publish(
                SpringRabbitMQHelper.isDefaultExchange(name) ? "" : name,
                key,
                OnwardMessage.of(exchange, endpoint)),
            call == null ? deadline : call.deadline(deadline));
  }
}
