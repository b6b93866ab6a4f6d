package io.baton.boot;

import io.baton.config.Settings;
import io.baton.config.Topic;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.IgnoreErrorsBindHandler;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** The defaults that differ in an application. Whatever it sets itself comes first. */
final class GuestDefaults implements BeanFactoryPostProcessor {
  private static final int USUAL_POOL = 10;

  /** Runs after {@link ListenerTopics}, so that the listeners' topics are among the settings. */
  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    ConfigurableEnvironment environment =
        beans.getBean(
            ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, ConfigurableEnvironment.class);
    Binder binder = Binder.get(environment);
    List<Topic> topics =
        binder
            .bindOrCreate("baton", Bindable.of(Settings.class), new IgnoreErrorsBindHandler())
            .allTopics();
    Map<String, Object> defaults = new HashMap<>();
    defaults.put("baton.routes", "./baton-routes"); // The folder ./routes may be the application's.
    if (topics.stream().noneMatch(Topic::hasLeader)) { // A leader's ledger goes by the node's id.
      defaults.put("baton.node.id", uniqueId());
    }
    // Half of the pool stays free for the application's own work.
    List<Topic> transactional =
        topics.stream().filter(topic -> topic.settings().transactional()).toList();
    int pool =
        binder.bind("spring.datasource.hikari.maximum-pool-size", Integer.class).orElse(USUAL_POOL);
    for (Topic topic : transactional) {
      defaults.put(
          topic.setting("concurrency"),
          Math.max(1, Math.min(topic.concurrency(), pool / 2 / transactional.size())));
    }
    environment.getPropertySources().addLast(new MapPropertySource("batonDefaults", defaults));
  }

  /** Several instances of an application may run on one host. */
  private static String uniqueId() {
    String host;
    try {
      host = InetAddress.getLocalHost().getHostName().replaceAll("[^A-Za-z0-9.-]|^[.-]", "x");
    } catch (UnknownHostException e) {
      host = "node";
    }
    return host.substring(0, Math.min(host.length(), 80))
        + "-"
        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
  }
}
