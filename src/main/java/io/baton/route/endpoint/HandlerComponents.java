package io.baton.route.endpoint;

import org.apache.camel.Component;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** Camel takes a bean named like a URI's scheme before its own component, in every route. */
public class HandlerComponents {
  /** The library leaves it out, since its HTTP client would become the application's default. */
  private static final String CAMEL_HTTP = "org.apache.camel.component.http.HttpComponent";

  @Bean
  Component http() {
    return ClassUtils.isPresent(CAMEL_HTTP, getClass().getClassLoader())
        ? SafeHttpComponent.create()
        : new ManagementHttpComponent();
  }

  @Bean
  Component https() {
    return http();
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
