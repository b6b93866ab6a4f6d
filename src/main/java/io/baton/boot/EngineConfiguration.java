package io.baton.boot;

import io.baton.broker.Broker;
import io.baton.call.CallGate;
import io.baton.call.HandlerFactory;
import io.baton.config.Settings;
import io.baton.ledger.Database;
import io.baton.operate.OperateConfiguration;
import io.baton.route.EngineCamel;
import io.baton.runtime.NodeConfiguration;
import io.baton.support.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import javax.sql.DataSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** The engine, on the application's connection settings, transactions and metrics. */
@ConditionalOnBean(EngineCamel.class)
@Import({NodeConfiguration.class, OperateConfiguration.class})
class EngineConfiguration {
  /** Baton opens its own connections, with the addresses and the login of Spring's. */
  @Bean
  Broker batonBroker(ListableBeanFactory beans, Settings settings, Scheduler scheduler) {
    CachingConnectionFactory spring = ApplicationBeans.connectionFactory(beans);
    return new Broker(
        spring.getRabbitConnectionFactory(),
        ApplicationBeans.addresses(spring),
        settings.nodeId(),
        settings.lease(),
        scheduler);
  }

  @Bean
  HandlerFactory batonHandlers(
      ListableBeanFactory beans,
      Settings settings,
      Database database,
      CallGate gate,
      Scheduler scheduler,
      ObjectProvider<MeterRegistry> meters,
      Environment environment) {
    DataSource pool = database.handlerPool();
    boolean needed =
        settings.allTopics().stream().anyMatch(topic -> topic.settings().transactional());
    return new HandlerFactory(
        gate,
        scheduler,
        needed && settings.datasource().url() == null
            ? ApplicationBeans.transactionManager(beans, pool)
            : new JdbcTransactionManager(pool),
        meters.getIfUnique(CompositeMeterRegistry::new),
        TracingSettings.tracing(environment, beans),
        HandlerFactory.ROUND_TIME);
  }
}
