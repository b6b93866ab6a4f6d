package io.baton.operate;

import io.baton.config.Settings;
import io.baton.support.Scheduler;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.converter.ResourceHttpMessageConverter;
import org.springframework.http.converter.json.MappingJackson2HttpMessageConverter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.support.GenericWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurationSupport;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/**
 * Serves the API and the console under /baton in an application. It has a Spring MVC of its own, so
 * that neither side's converters, advice or interceptors reach the other. It is the last of the
 * filters and no servlet, since a second DispatcherServlet would change how Spring Security matches
 * the application's paths.
 */
final class MountedApi implements Filter {
  private static final String BASE = "/baton";
  private static final String FILES = "baton/static/";

  private final GenericWebApplicationContext mvc = new GenericWebApplicationContext();
  private final DispatcherServlet servlet = new DispatcherServlet(mvc);
  private final ApiGuard guard;

  /**
   * The web server makes its filters before the application's other beans are ready. So the rest
   * waits for the first request.
   */
  MountedApi(Settings settings, ApplicationContext beans) {
    guard = new ApiGuard(settings.api(), BASE, OperateConfiguration.json());
    mvc.setClassLoader(getClass().getClassLoader());
    Supplier<Services> all = () -> beans.getBean(Services.class);
    mvc.registerBean(Api.class, () -> new Api(all.get().topics(), all.get().acts()));
    mvc.registerBean(
        MessageApi.class, () -> new MessageApi(all.get().messages(), all.get().repairs()));
    mvc.registerBean(DeadApi.class, () -> new DeadApi(all.get().dead()));
    mvc.registerBean(
        PublishApi.class, () -> new PublishApi(all.get().lookup(), beans.getBean(Scheduler.class)));
    mvc.registerBean(Console.class, () -> new Console(beans.getBean(NodeHealth.class)));
    new AnnotatedBeanDefinitionReader(mvc).register(Mvc.class, Errors.class);
  }

  private synchronized DispatcherServlet servlet(ServletContext server) throws ServletException {
    if (!mvc.isActive()) {
      mvc.setServletContext(server);
      mvc.refresh();
      servlet.setPublishContext(false);
      servlet.setPublishEvents(false);
      servlet.init(new Config(server));
    }
    return servlet;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain rest)
      throws IOException, ServletException {
    guard.doFilter(
        request, response, (in, out) -> servlet(in.getServletContext()).service(in, out));
  }

  @Override
  public void destroy() {
    mvc.close();
  }

  static FilterRegistrationBean<MountedApi> registration(MountedApi api) {
    FilterRegistrationBean<MountedApi> registration = new FilterRegistrationBean<>(api);
    registration.addUrlPatterns(BASE + "/*");
    registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
    registration.setMatchAfter(true); // Also after the application's filters that have no order.
    return registration;
  }

  static class Mvc extends WebMvcConfigurationSupport {
    @Override
    protected void configurePathMatch(PathMatchConfigurer paths) {
      paths.addPathPrefix(BASE, type -> true);
    }

    @Override
    protected void configureMessageConverters(List<HttpMessageConverter<?>> converters) {
      converters.add(new ResourceHttpMessageConverter());
      converters.add(new MappingJackson2HttpMessageConverter(OperateConfiguration.json()));
    }

    @Override
    protected void addResourceHandlers(ResourceHandlerRegistry resources) {
      resources.addResourceHandler(BASE + "/**").addResourceLocations("classpath:/" + FILES);
    }
  }

  @RestControllerAdvice
  static class Errors extends ResponseEntityExceptionHandler {}

  /** What the console asks of a node beside the API. */
  @RestController
  record Console(NodeHealth health) {
    /** The page's links are relative, so its address must end in a slash. */
    @GetMapping
    ResponseEntity<Resource> page(HttpServletRequest request) {
      return request.getRequestURI().endsWith("/")
          ? ResponseEntity.ok()
              .contentType(MediaType.TEXT_HTML)
              .body(new ClassPathResource(FILES + "index.html", getClass().getClassLoader()))
          : ResponseEntity.status(HttpStatus.FOUND).header("Location", "." + BASE + "/").build();
    }

    @GetMapping("/actuator/health/readiness")
    Map<String, Object> readiness() {
      return Map.of("components", Map.of("baton", health.report()));
    }
  }

  private record Config(ServletContext context) implements ServletConfig {
    @Override
    public String getServletName() {
      return "baton";
    }

    @Override
    public ServletContext getServletContext() {
      return context;
    }

    @Override
    public @Nullable String getInitParameter(String name) {
      return null;
    }

    @Override
    public Enumeration<String> getInitParameterNames() {
      return Collections.emptyEnumeration();
    }
  }
}
