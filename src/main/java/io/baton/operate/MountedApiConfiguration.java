package io.baton.operate;

import io.baton.config.Settings;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Mounts the API in an application that asks for it, and has a web server. */
@ConditionalOnProperty(name = "baton.api.enabled", havingValue = "true")
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
public class MountedApiConfiguration {
  public static final String BEAN = "batonApi";

  @Bean(BEAN)
  FilterRegistrationBean<MountedApi> api(Settings settings, ApplicationContext beans) {
    return MountedApi.registration(new MountedApi(settings, beans));
  }
}
