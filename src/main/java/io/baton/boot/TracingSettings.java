package io.baton.boot;

import io.baton.call.Tracing;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Whether calls are traced, which Spring Boot's own settings decide. */
public final class TracingSettings {
  private TracingSettings() {}

  public static boolean isOn(Environment environment) {
    return !environment.getProperty("management.otlp.tracing.endpoint", "").isBlank()
        && environment.getProperty("management.tracing.enabled", Boolean.class, true);
  }

  static @Nullable Tracing tracing(Environment environment, BeanFactory beans) {
    return isOn(environment)
            && ClassUtils.isPresent("io.micrometer.tracing.Tracer", Tracing.class.getClassLoader())
        ? Tracing.from(beans)
        : null;
  }
}
