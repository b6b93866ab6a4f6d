package io.baton.runtime;

import com.rabbitmq.client.Address;
import com.zaxxer.hikari.HikariDataSource;
import io.baton.broker.Broker;
import io.baton.call.CallGate;
import io.baton.call.HandlerFactory;
import io.baton.cluster.claim.LeaseKeeper;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.ledger.Database;
import io.baton.support.FatalErrors;
import io.baton.support.Loop;
import io.baton.support.Refusal;
import io.baton.support.Scheduler;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.boot.autoconfigure.amqp.RabbitConnectionDetails;
import org.springframework.boot.autoconfigure.jdbc.DataSourceProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** Builds what the topics share from Spring Boot's own settings. */
@Configuration(proxyBeanMethods = false)
@Import({
  HandlerFactory.class,
  StrategyFactory.class,
  TopicAssembler.class,
  Upkeep.class,
  SnapshotWatch.class,
  RetiredTopics.class
})
class NodeConfiguration {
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
      CachingConnectionFactory spring,
      RabbitConnectionDetails details,
      Settings settings,
      Scheduler scheduler) {
    List<Address> addresses =
        details.getAddresses().stream()
            .map(address -> new Address(address.host(), address.port()))
            .toList();
    return new Broker(
        spring.getRabbitConnectionFactory(),
        addresses,
        settings.nodeId(),
        settings.lease(),
        scheduler);
  }

  @Bean
  Scheduler batonScheduler(FatalErrors fatal) {
    return new Scheduler(fatal);
  }

  @Bean
  LeaseKeeper batonLeaseKeeper(Database database, Scheduler scheduler) {
    return new LeaseKeeper(database.leases(), database.process(), database.outage(), scheduler);
  }

  @Bean
  CallGate batonCallGate() {
    return new CallGate();
  }

  @Bean
  Node batonNode(
      RouteChecks checks,
      TopicAssembler assembler,
      ServerHealth servers,
      SnapshotWatch snapshots,
      RetiredTopics retired,
      Scheduler scheduler,
      FatalErrors fatal) {
    List<TopicRunner> topics =
        checks.settings().allTopics().stream()
            .map(topic -> new TopicRunner(topic, assembler, servers, scheduler, fatal))
            .toList();
    List<Loop> chores =
        List.of(
            scheduler.loop("baton.snapshots", snapshots), scheduler.loop("baton.retired", retired));
    return new Node(topics, chores, checks, scheduler);
  }
}
