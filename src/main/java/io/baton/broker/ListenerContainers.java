package io.baton.broker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.component.springrabbit.DefaultListenerContainerFactory;
import org.apache.camel.component.springrabbit.DefaultMessagePropertiesConverter;
import org.apache.camel.component.springrabbit.ListenerContainerFactory;
import org.apache.camel.component.springrabbit.SpringRabbitMQEndpoint;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import org.springframework.amqp.support.converter.SimpleMessageConverter;

/**
 * Feeds camel-spring-rabbitmq's consumers of Baton's own queues from a {@link QueueConsumer}.
 * Spring's containers unpack batches, turn header bytes into text, buffer without a limit in bytes,
 * and cancel before they close. Users' own spring-rabbitmq routes keep Spring's.
 */
public final class ListenerContainers implements ListenerContainerFactory {
  private record Source(List<QueueConsumer> consumers, DeliveryListener listener) {}

  private final Map<String, Source> sources = new ConcurrentHashMap<>();

  /** The route that names the first consumer's queue gets the deliveries of all of them. */
  public void register(List<QueueConsumer> consumers, DeliveryListener listener) {
    sources.put(consumers.get(0).queue(), new Source(consumers, listener));
  }

  @Override
  public AbstractMessageListenerContainer createListenerContainer(SpringRabbitMQEndpoint endpoint) {
    Source source = sources.get(requireNonNullElse(endpoint.getQueues(), ""));
    if (source == null) {
      return new DefaultListenerContainerFactory().createListenerContainer(endpoint);
    }
    endpoint.setAutoDeclare(false);
    endpoint.setAsyncConsumer(false); // The listener must know when the route's steps have ended.
    endpoint.setMessageConverter(
        new SimpleMessageConverter() {
          @Override
          public Object fromMessage(org.springframework.amqp.core.Message message) {
            return message.getBody();
          }
        });
    endpoint.setMessagePropertiesConverter(
        new DefaultMessagePropertiesConverter() {
          @Override
          public Map<String, Object> fromMessageProperties(
              MessageProperties properties, Exchange exchange) {
            ((Preparing) properties).prepare.accept(exchange);
            return Map.of();
          }
        });
    Container container = new Container(source);
    container.setConnectionFactory(endpoint.getConnectionFactory());
    container.setAutoDeclare(false);
    return container;
  }

  /** Carries the listener's preparation to the point at which Camel has made the exchange. */
  private static final class Preparing extends MessageProperties {
    private final transient Consumer<Exchange> prepare;

    Preparing(Consumer<Exchange> prepare) {
      this.prepare = prepare;
    }
  }

  private static final class Container extends AbstractMessageListenerContainer {
    private final Source source;

    Container(Source source) {
      this.source = source;
    }

    @Override
    protected void doInitialize() {}

    /** Does nothing, since Spring's check would open a connection that nothing here uses. */
    @Override
    protected void checkMismatchedQueues() {}

    @Override
    protected void doStart() {
      super.doStart();
      var listener = (ChannelAwareMessageListener) requireNonNull(getMessageListener());
      Consumer<Delivery> receiver =
          delivery ->
              source
                  .listener()
                  .receive(
                      delivery,
                      prepare ->
                          listener.onMessage(
                              new org.springframework.amqp.core.Message(
                                  delivery.envelope().body(), new Preparing(prepare)),
                              delivery.feed().channel()));
      source.consumers().forEach(consumer -> consumer.start(receiver));
    }

    @Override
    protected void shutdownAndWaitOrCallback(@Nullable Runnable callback) {
      source.consumers().forEach(QueueConsumer::stop);
      if (callback != null) {
        callback.run();
      }
    }
  }
}
