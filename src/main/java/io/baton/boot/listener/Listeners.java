package io.baton.boot.listener;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.support.Contexts;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.http.converter.json.Jackson2ObjectMapperBuilder;

/** The application's listeners, once their beans are there. They may depend on any other bean. */
public final class Listeners implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final Environment environment;
  private final Settings settings;
  private final ListenerTopics topics;
  private final Map<String, Listener> byTopic = new ConcurrentHashMap<>();

  Listeners(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      Settings settings,
      ListenerTopics topics) {
    this.beans = beans;
    this.environment = environment;
    this.settings = settings;
    this.topics = topics;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (ListenerMethod method : ListenerMethod.findAll(beans, environment)) {
      if (topics.methods().stream()
          .noneMatch(
              known ->
                  known.topic().equals(method.topic()) && known.bean().equals(method.bean()))) {
        throw method.refusal(
            "was not seen in time, since the bean "
                + method.bean()
                + " is declared with another type.",
            "Declare it with its own class.");
      }
    }
    for (ListenerMethod method : topics.methods()) {
      boolean lists = settings.topic(method.topic()).filter(Topic::takesLists).isPresent();
      byTopic.put(method.topic(), new Listener(method, beans, json(method), lists));
    }
  }

  private ObjectMapper json(ListenerMethod method) {
    Map<String, ObjectMapper> all = beans.getBeansOfType(ObjectMapper.class);
    if (all.isEmpty()) {
      return Jackson2ObjectMapperBuilder.json().build();
    }
    return Contexts.mainBean(beans, ObjectMapper.class, "objectMapper")
        .orElseThrow(
            () ->
                method.refusal(
                    "needs one ObjectMapper, and the application has " + all.keySet() + ".",
                    "Mark one as @Primary, or name it objectMapper."));
  }

  boolean has(String topic) {
    return topics.methods().stream().anyMatch(method -> method.topic().equals(topic));
  }

  Listener of(String topic) {
    return requireNonNull(byTopic.get(topic));
  }
}
