package io.baton.app;

import io.baton.operate.ApiGuard;
import org.springframework.boot.actuate.autoconfigure.web.server.ConditionalOnManagementPort;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.web.server.ConfigurableWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;

/**
 * Makes the server on {@code management.server.port} as safe as the main one. By itself, Spring
 * Boot binds it to all interfaces and gives it none of the main server's filters.
 *
 * <p>A file in META-INF/spring adds this class to that server's own context. It is not annotated as
 * a configuration, because the component scan would then add it to the main context too.
 */
@ConditionalOnManagementPort(ManagementPortType.DIFFERENT)
@ConditionalOnBean(
    ManagementAddress.class) // An application that has Baton as a library guards its own ports.
final class ManagementServer {
  /** Having no order, this runs after Spring Boot's own customizer has set the address. */
  @Bean
  WebServerFactoryCustomizer<ConfigurableWebServerFactory> batonManagementAddress(
      ManagementAddress address) {
    return server -> server.setAddress(address.get());
  }

  @Bean
  FilterRegistrationBean<ApiGuard> batonManagementGuard(ApiGuard guard) {
    return new FilterRegistrationBean<>(guard);
  }
}
