package io.baton.support;

import java.util.Optional;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.ApplicationContext;

/** Questions to a Spring context that Spring has no one call for. */
public final class Contexts {
  private Contexts() {}

  /** The only bean of the type, or the primary one, or the one with the usual name. */
  public static <T> Optional<T> mainBean(
      ListableBeanFactory beans, Class<T> type, String usualName) {
    return Optional.ofNullable(beans.getBeanProvider(type).getIfUnique())
        .or(() -> Optional.ofNullable(beans.getBeansOfType(type).get(usualName)));
  }

  /**
   * Tells whether the bean belongs to this very context, and not to one of its ancestors. Spring
   * passes a child context's events on to the listeners of its parent. The server on {@code
   * management.server.port} is such a child, so a listener must ask whose start or end it is told
   * of.
   */
  public static boolean owns(ApplicationContext context, Object bean) {
    return context.getBeanNamesForType(bean.getClass()).length > 0;
  }
}
