package io.baton.broker;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.baton.app.CamelSetup;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.config.TopicSettings;
import io.baton.route.RouteFiles;
import io.baton.route.endpoint.HandlerComponents;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.camel.spring.boot.CamelAutoConfiguration;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Camel with Baton's components and no broker. A publish fails, and tells which way it took. */
@ImportAutoConfiguration(CamelAutoConfiguration.class)
@EnableConfigurationProperties(Settings.class)
@Import({
  RabbitComponents.class,
  ListenerContainers.class,
  HandlerComponents.class,
  RouteFiles.class,
  CamelSetup.class
})
class OnwardContext {
  static final String CONFIRMED = "Confirmed on baton.a.delivery";
  static final String UNCONFIRMED = "Left to Camel";

  @Bean
  DataSource dataSource() {
    return new DriverManagerDataSource("jdbc:h2:mem:ledger");
  }

  @Bean
  Scheduler scheduler() {
    return new Scheduler(new RecordedFatalErrors());
  }

  @Bean
  Broker broker(Scheduler scheduler) {
    ConnectionFactory factory =
        new ConnectionFactory() {
          @Override
          public Connection newConnection(List<Address> addresses, String name) throws IOException {
            throw new IOException("Confirmed on " + name);
          }
        };
    return new Broker(
        factory, List.of(new Address("127.0.0.1")), "n", Duration.ofSeconds(10), scheduler);
  }

  @Bean
  CachingConnectionFactory connectionFactory() {
    CachingConnectionFactory factory = new CachingConnectionFactory("127.0.0.1");
    factory.setConnectionNameStrategy(
        opening -> {
          throw new IllegalStateException(UNCONFIRMED);
        });
    return factory;
  }

  static Topic topic(String handler) {
    Binder binder = new Binder(new MapConfigurationPropertySource(Map.of("a.handler", handler)));
    return new Topic("a", binder.bindOrCreate("a", TopicSettings.class));
  }
}
