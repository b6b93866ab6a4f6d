package io.baton.boot.listener;

import io.baton.config.Topic;
import io.baton.support.Text;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Makes each listener its topic's handler, before the settings are bound. */
public final class ListenerTopics implements BeanFactoryPostProcessor, Ordered {
  private final Map<String, ListenerMethod> methods = new TreeMap<>();

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    ConfigurableEnvironment environment =
        beans.getBean(
            ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, ConfigurableEnvironment.class);
    Map<String, Object> handlers = new HashMap<>();
    for (ListenerMethod method : ListenerMethod.findAll(beans, environment)) {
      String topic = method.topic();
      if (!Topic.isName(topic)) {
        throw method.refusal(
            "has the topic " + Text.quote(topic) + ", which is no name for one.", Topic.NAME_RULE);
      }
      ListenerMethod other = methods.put(topic, method);
      if (other != null) {
        throw method.refusal(
            "in the bean %s has the topic %s, and so has %s in the bean %s."
                .formatted(method.bean(), topic, other, other.bean()),
            "A topic has one handler. Merge them, or give each a topic of its own on the same exchange.");
      }
      String setting = "baton.topics." + topic + ".handler";
      if (Binder.get(environment).bind(setting, String.class).isBound()) {
        throw method.refusal(
            "is the handler of its topic, but " + setting + " is set too.", "Remove one of them.");
      }
      handlers.put(setting, ListenerComponent.uri(topic));
    }
    environment.getPropertySources().addLast(new MapPropertySource("batonListeners", handlers));
  }

  Collection<ListenerMethod> methods() {
    return methods.values();
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE; // Still before those that have no order.
  }
}
