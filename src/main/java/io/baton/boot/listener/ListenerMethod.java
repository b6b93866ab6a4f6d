package io.baton.boot.listener;

import io.baton.api.BatonListener;
import io.baton.support.Refusal;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.CannotLoadBeanClassException;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;

/** A method with {@link BatonListener}, and the name of its bean. */
public record ListenerMethod(String topic, String bean, Method method) {
  /** Goes by the beans' types, and creates none of them. */
  public static List<ListenerMethod> findAll(
      ConfigurableListableBeanFactory beans, Environment environment) {
    List<ListenerMethod> found = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Class<?> type = ScopedProxyUtils.isScopedTarget(name) ? null : typeOf(beans, name);
      if (type != null && !isFrameworks(type)) {
        MethodIntrospector.selectMethods(
                ClassUtils.getUserClass(type),
                (MethodIntrospector.MetadataLookup<BatonListener>)
                    method ->
                        AnnotatedElementUtils.findMergedAnnotation(method, BatonListener.class))
            .forEach(
                (method, listener) ->
                    found.add(
                        new ListenerMethod(
                            environment.resolvePlaceholders(listener.value()), name, method)));
      }
    }
    return found;
  }

  /** Their methods are many, and may name classes that are absent. */
  private static boolean isFrameworks(Class<?> type) {
    return type.getName().matches("(org\\.springframework|org\\.apache\\.camel|java)\\..*")
        && (!AnnotatedElementUtils.hasAnnotation(type, Component.class)
            || AnnotatedElementUtils.hasAnnotation(type, Configuration.class));
  }

  /** Looks through a proxy. A class that cannot be loaded is Spring's to report. */
  private static @Nullable Class<?> typeOf(ConfigurableListableBeanFactory beans, String name) {
    try {
      Object bean = beans.getSingleton(name);
      return bean == null || bean instanceof FactoryBean
          ? beans.getType(name, false)
          : AopProxyUtils.ultimateTargetClass(bean);
    } catch (CannotLoadBeanClassException e) {
      return null;
    }
  }

  Refusal refusal(String problem, String cure) {
    return new Refusal("The @BatonListener " + this + " " + problem, cure);
  }

  @Override
  public String toString() {
    return method.getDeclaringClass().getName() + "." + method.getName();
  }
}
