package io.baton.app;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.zaxxer.hikari.HikariDataSource;
import io.baton.boot.CamelParts;
import io.baton.boot.Pools;
import io.baton.broker.RabbitComponents;
import io.baton.config.Settings;
import io.baton.ledger.Database;
import io.baton.operate.ApiGuard;
import io.baton.route.EngineCamel;
import io.baton.support.Refusal;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.springframework.boot.autoconfigure.jdbc.DataSourceProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** What the node has in place of a guest's parts: Spring Boot's own Camel, pool and web server. */
@Configuration(proxyBeanMethods = false)
@Import({CamelParts.class, RabbitComponents.class, CamelSetup.class})
class StandaloneConfiguration {
  @Bean
  EngineCamel batonCamel(CamelContext camel) {
    return () -> camel;
  }

  @Bean
  Database batonDatabase(
      DataSourceProperties properties, Environment environment, Settings settings) {
    if (!settings.enabled() || settings.datasource().url() != null) {
      throw new Refusal(
          (settings.enabled() ? "baton.datasource.url" : "baton.enabled")
              + " is for an application that has Baton as a library.",
          "Remove it. A node keeps its ledger at spring.datasource.url.");
    }
    properties.setUrl(Database.supportedUrl(properties.determineUrl()));
    HikariDataSource pool =
        properties.initializeDataSourceBuilder().type(HikariDataSource.class).build();
    Pools.prepare(pool, settings);
    Binder.get(environment).bind("spring.datasource.hikari", Bindable.ofInstance(pool));
    int needed = Pools.transactions(settings);
    if (pool.getMaximumPoolSize() < needed) {
      throw new Refusal(
          "spring.datasource.hikari.maximum-pool-size is "
              + pool.getMaximumPoolSize()
              + ", but transactional handlers need "
              + needed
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
  ApiGuard batonApiGuard(Settings settings, ObjectMapper json) {
    return new ApiGuard(settings.api(), "", json);
  }
}
