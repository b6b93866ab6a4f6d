package io.baton.route.endpoint;

import org.apache.camel.Component;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Camel takes a bean named like a URI's scheme before its own component, in every route. */
@Configuration(proxyBeanMethods = false)
public class HandlerComponents {
  @Bean
  Component http() {
    return new SafeHttpComponent();
  }

  @Bean
  Component https() {
    return new SafeHttpComponent();
  }

  @Bean
  Component jdbc() {
    return new JoiningJdbcComponent();
  }

  /** Camel tries this name second, so a user's bean named {@code sql} comes first. */
  @Bean("sql-component")
  Component sql() {
    return new JoiningSqlComponent();
  }
}
