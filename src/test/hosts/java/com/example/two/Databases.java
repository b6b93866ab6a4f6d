package com.example.two;

import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.jdbc.DataSourceProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Two data sources, each with a transaction manager. Neither manager is the primary one. */
@Configuration(proxyBeanMethods = false)
class Databases {
  @Bean
  HikariDataSource reports(DataSourceProperties login, @Value("${host.reports}") String url) {
    return pool(login, url, "reports");
  }

  @Bean
  @Primary
  HikariDataSource orders(DataSourceProperties login) {
    return pool(login, login.getUrl(), "orders");
  }

  @Bean
  JdbcTransactionManager reportTransactions(@Qualifier("reports") DataSource reports) {
    return new JdbcTransactionManager(reports);
  }

  @Bean
  JdbcTransactionManager orderTransactions(DataSource orders) {
    return new JdbcTransactionManager(orders);
  }

  private static HikariDataSource pool(DataSourceProperties login, String url, String name) {
    HikariDataSource pool =
        login.initializeDataSourceBuilder().type(HikariDataSource.class).url(url).build();
    pool.setPoolName(name);
    return pool;
  }
}
