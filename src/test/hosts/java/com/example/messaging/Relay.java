package com.example.messaging;

import com.example.Host;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.Route;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.direct.DirectComponent;
import org.springframework.amqp.core.AnonymousQueue;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A Rabbit listener and a Camel route of the application's own. */
@Configuration(proxyBeanMethods = false)
class Relay extends RouteBuilder {
  @Override
  public void configure() {
    from("direct:greet").routeId("greet").transform(simple("Hello, ${body}"));
  }

  @Bean
  static Queue questions() {
    return new AnonymousQueue();
  }

  @RabbitListener(queues = "#{questions.name}")
  String echo(String question) {
    return "Echo: " + question;
  }

  @Bean
  Host.Reporter reporter(
      CamelContext camel,
      ProducerTemplate routes,
      RabbitTemplate rabbit,
      CachingConnectionFactory factory,
      Queue questions) {
    return facts -> {
      rabbit.setReplyTimeout(60_000);
      facts.put("listener", rabbit.convertSendAndReceive(questions.getName(), (Object) "hello"));
      facts.put("heartbeat", factory.getRabbitConnectionFactory().getRequestedHeartbeat());
      facts.put("recovery", factory.getRabbitConnectionFactory().isAutomaticRecoveryEnabled());
      facts.put("confirms", factory.isPublisherConfirms());
      facts.put("route", routes.requestBody("direct:greet", "world"));
      facts.put("routes", camel.getRoutes().stream().map(Route::getId).toList());
      facts.put("components", camel.getComponentNames());
      facts.put("policies", camel.getRoutePolicyFactories());
      facts.put("blocks", camel.getComponent("direct", DirectComponent.class).isBlock());
    };
  }
}
