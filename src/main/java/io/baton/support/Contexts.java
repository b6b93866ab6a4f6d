package io.baton.support;

import org.springframework.context.ApplicationContext;

/**
 * Spring passes a child context's events on to the listeners of its parent. The server on {@code
 * management.server.port} is such a child, so a listener must ask whose start or end it is told of.
 */
public final class Contexts {
  private Contexts() {}

  /** Tells whether the bean belongs to this very context, and not to one of its ancestors. */
  public static boolean owns(ApplicationContext context, Object bean) {
    return context.getBeanNamesForType(bean.getClass()).length > 0;
  }
}
