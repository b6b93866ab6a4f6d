package io.baton.boot;

import static java.util.Objects.requireNonNull;

import io.baton.api.BatonTester;
import io.baton.boot.listener.ListenerMethod;
import io.baton.boot.listener.Listeners;
import io.baton.broker.Broker;
import io.baton.broker.ListenerContainers;
import io.baton.config.Settings;
import io.baton.ledger.Database;
import io.baton.operate.MountedApiConfiguration;
import io.baton.route.EngineCamel;
import io.baton.route.RouteFiles;
import io.baton.support.Refusal;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** What Baton brings along in an application, where it changes nothing that is there. */
@ConditionalOnMissingBean(EngineCamel.class)
@Import({GuestDefaults.class, GuestConfiguration.Running.class, GuestConfiguration.Off.class})
class GuestConfiguration {
  @Bean
  @Lazy
  BatonTester batonTester(ApplicationContext application, Settings settings, Listeners listeners) {
    return new OfflineTester(application, settings, listeners);
  }

  /** Without a topic, Baton asks nothing of the application. */
  static final class HasWork implements ConfigurationCondition {
    @Override
    public ConfigurationPhase getConfigurationPhase() {
      return ConfigurationPhase.REGISTER_BEAN;
    }

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      Binder settings = Binder.get(context.getEnvironment());
      return settings.bind("baton.enabled", Boolean.class).orElse(true)
          && (settings.bind("baton.topics", Bindable.mapOf(String.class, Object.class)).isBound()
              || !ListenerMethod.findAll(
                      requireNonNull(context.getBeanFactory()), context.getEnvironment())
                  .isEmpty());
    }
  }

  /** A health group that names a missing indicator would stop the application's start. */
  @ConditionalOnClass(HealthIndicator.class)
  @ConditionalOnBooleanProperty(name = "baton.enabled", havingValue = false)
  @ConditionalOnMissingBean(EngineCamel.class)
  static class Off {
    @Bean
    HealthIndicator batonHealthIndicator() {
      return () -> Health.unknown().withDetail("enabled", false).build();
    }
  }

  @Conditional(HasWork.class)
  @Import({TopicStopper.class, KeepAlive.class, MountedApiConfiguration.class})
  static class Running {
    @Bean
    Database batonDatabase(Settings settings, ListableBeanFactory beans) {
      return GuestDatabase.open(settings, beans);
    }

    @Bean
    GuestCamel batonCamel(
        ApplicationContext application,
        Settings settings,
        RouteFiles files,
        Database database,
        Broker broker,
        ListenerContainers containers,
        Listeners listeners) {
      if (settings.api().enabled() && !application.containsBean(MountedApiConfiguration.BEAN)) {
        throw new Refusal(
            "baton.api.enabled is true, but the application has no web server with Spring MVC.",
            "Add spring-boot-starter-web, or remove the setting.");
      }
      GuestCamel camel = new GuestCamel(application, listeners);
      camel.connect(database, broker, containers, ApplicationBeans.connectionFactory(application));
      camel.load(files);
      return camel;
    }
  }
}
