package io.baton.node;

import com.rabbitmq.client.Address;
import com.zaxxer.hikari.HikariDataSource;
import io.baton.broker.Broker;
import io.baton.broker.Containers;
import io.baton.handler.HandlerChecks;
import io.baton.ledger.Database;
import io.baton.support.Exit;
import io.baton.support.Refusal;
import io.baton.topic.Routes;
import io.baton.topic.Settings;
import io.baton.topic.Topic;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.boot.autoconfigure.amqp.RabbitConnectionDetails;
import org.springframework.boot.autoconfigure.jdbc.DataSourceProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;

/** Builds what the topics share from Spring Boot's own settings. */
@Configuration(proxyBeanMethods = false)
class Assembly {
  /** For the user's routes that are not transactional handlers. */
  private static final int SPARE_CONNECTIONS = 10;

  @Bean
  Database batonDatabase(
      DataSourceProperties properties, Environment environment, Settings settings) {
    properties.setUrl(Database.supportedUrl(properties.determineUrl()));
    HikariDataSource pool =
        properties.initializeDataSourceBuilder().type(HikariDataSource.class).build();
    int transactional =
        settings.allTopics().stream()
            .filter(topic -> topic.settings().transactional())
            .mapToInt(Topic::concurrency)
            .sum();
    pool.setPoolName("baton-handlers");
    pool.setMaximumPoolSize(transactional == 0 ? SPARE_CONNECTIONS : transactional + 2);
    pool.setMinimumIdle(0);
    pool.setInitializationFailTimeout(-1);
    Binder.get(environment).bind("spring.datasource.hikari", Bindable.ofInstance(pool));
    if (pool.getMaximumPoolSize() < transactional) {
      throw new Refusal(
          "spring.datasource.hikari.maximum-pool-size is "
              + pool.getMaximumPoolSize()
              + ", but transactional handlers need "
              + transactional
              + " connections.",
          "Leave it unset, or lower those topics' concurrency.");
    }
    return new Database(pool, settings.lease(), settings.topics().size());
  }

  /** The proxy lets camel-jdbc join a transactional handler's transaction. */
  @Bean
  DataSource dataSource(Database database) {
    return new TransactionAwareDataSourceProxy(database.handlerPool());
  }

  @Bean
  Broker batonBroker(
      CachingConnectionFactory spring, RabbitConnectionDetails details, Settings settings) {
    List<Address> addresses =
        details.getAddresses().stream()
            .map(address -> new Address(address.host(), address.port()))
            .toList();
    return new Broker(
        spring.getRabbitConnectionFactory(), addresses, settings.nodeId(), settings.lease());
  }

  @Bean
  Node batonNode(
      Settings settings,
      CamelContext camel,
      Routes routes,
      HandlerChecks checks,
      Broker broker,
      Containers containers,
      Database database,
      PlatformTransactionManager transactions,
      MeterRegistry meters,
      Exit exit) {
    return new Node(
        new Site(
            settings,
            settings.nodeId(),
            camel,
            routes,
            checks,
            broker,
            containers,
            database,
            transactions,
            meters,
            exit));
  }
}
