package io.baton.broker;

import org.apache.camel.Component;
import org.apache.camel.component.springrabbit.SpringRabbitMQComponent;
import org.apache.camel.spi.ComponentCustomizer;
import org.apache.camel.spi.RoutePolicyFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.context.annotation.Bean;

/** The beans that fit camel-spring-rabbitmq to Baton's routes. */
public class RabbitComponents {
  /** Camel tries this name second, so a user's bean named {@code spring-rabbitmq} comes first. */
  @Bean("spring-rabbitmq-component")
  Component rabbit(Broker broker, CachingConnectionFactory factory) {
    return new SafeRabbitComponent(broker, factory);
  }

  @Bean
  RoutePolicyFactory batonRetryMark() {
    return new RetryMark();
  }

  @Bean
  ComponentCustomizer batonListenerContainers(ListenerContainers containers) {
    return ComponentCustomizer.forType(
        SpringRabbitMQComponent.class, rabbit -> rabbit.setListenerContainerFactory(containers));
  }
}
