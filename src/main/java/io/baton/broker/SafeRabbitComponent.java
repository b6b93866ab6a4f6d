package io.baton.broker;

import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.Producer;
import org.apache.camel.component.springrabbit.SpringRabbitMQComponent;
import org.apache.camel.component.springrabbit.SpringRabbitMQEndpoint;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.beans.BeanUtils;

/**
 * camel-spring-rabbitmq, with a producer that knows whether a queue has taken a handler's message.
 */
@org.apache.camel.spi.annotations.Component("spring-rabbitmq")
final class SafeRabbitComponent extends SpringRabbitMQComponent {
  private final OnwardLinks links;

  SafeRabbitComponent(Broker broker, CachingConnectionFactory ofBroker) {
    links = new OnwardLinks(broker, ofBroker);
  }

  @Override
  protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters)
      throws Exception {
    SpringRabbitMQEndpoint safe =
        new SpringRabbitMQEndpoint(uri, this, remaining) {
          @Override
          public Producer createProducer() {
            return new OnwardProducer(this, links);
          }
        };
    // The component has no hook for another class of endpoint.
    BeanUtils.copyProperties(super.createEndpoint(uri, remaining, parameters), safe);
    return safe;
  }

  @Override
  protected void doStop() throws Exception {
    links.close();
    super.doStop();
  }
}
