package io.baton.boot;

import io.baton.boot.listener.Listeners;
import io.baton.broker.Broker;
import io.baton.broker.ListenerContainers;
import io.baton.broker.RabbitComponents;
import io.baton.ledger.Database;
import io.baton.operate.JmxMasking;
import io.baton.route.EngineCamel;
import io.baton.route.RouteFiles;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.apache.camel.CamelContext;
import org.apache.camel.CamelContextAware;
import org.apache.camel.StartupSummaryLevel;
import org.apache.camel.component.direct.DirectComponent;
import org.apache.camel.component.springrabbit.SpringRabbitMQComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.spi.BeanRepository;
import org.apache.camel.spi.ComponentCustomizer;
import org.apache.camel.spi.PropertiesSource;
import org.apache.camel.spi.RoutePolicyFactory;
import org.apache.camel.support.DefaultRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/**
 * A Camel context that an application does not see, and that Camel's own auto-configuration leaves
 * alone. Its steps and components are beans of a Spring context that is as private. Routes reach
 * the application's beans by name, and its properties.
 */
final class GuestCamel implements EngineCamel, AutoCloseable {
  private static final int SHUTDOWN_SECONDS = 10;

  private final AnnotationConfigApplicationContext parts = new AnnotationConfigApplicationContext();
  private final DefaultCamelContext camel = new DefaultCamelContext(false);
  private boolean connected;

  GuestCamel(ApplicationContext application, Listeners listeners) {
    parts.setClassLoader(application.getClassLoader());
    parts.getBeanFactory().registerSingleton("batonListeners", listeners);
    parts.register(CamelParts.class);
    camel
        .getCamelContextExtension()
        .setRegistry(new DefaultRegistry(new Beans(parts, application)));
    camel.setApplicationContextClassLoader(application.getClassLoader());
    camel.setStartupSummaryLevel(StartupSummaryLevel.Off);
    camel
        .getPropertiesComponent()
        .addPropertiesSource(new Properties(application.getEnvironment()));
  }

  /** Without this, the context starts no route by itself, and does not show in JMX. */
  void connect(
      Database database,
      Broker broker,
      ListenerContainers containers,
      CachingConnectionFactory factory) {
    connected = true;
    ConfigurableListableBeanFactory beans = parts.getBeanFactory();
    beans.registerSingleton(
        "dataSource", new TransactionAwareDataSourceProxy(database.handlerPool()));
    beans.registerSingleton("batonBroker", broker);
    beans.registerSingleton("batonContainers", containers);
    parts.register(RabbitComponents.class);
    // As a bean, the factory would be stopped along with these parts.
    beans.registerResolvableDependency(CachingConnectionFactory.class, factory);
    parts.registerBean(
        "batonConnectionFactory",
        ComponentCustomizer.class,
        () ->
            ComponentCustomizer.forType(
                SpringRabbitMQComponent.class, rabbit -> rabbit.setConnectionFactory(factory)));
  }

  void load(RouteFiles files) {
    parts.refresh();
    if (!connected) {
      camel.disableJMX();
      camel.setAutoStartup(false);
    }
    camel.getCamelContextExtension().setName(freeName());
    camel.build();
    JmxMasking.install(camel);
    camel.getShutdownStrategy().setTimeout(SHUTDOWN_SECONDS);
    camel.getComponent("direct", DirectComponent.class).setBlock(false);
    parts.getBeansOfType(RoutePolicyFactory.class).values().forEach(camel::addRoutePolicyFactory);
    files.loadInto(camel);
  }

  /** A test suite keeps several applications open in one JVM, which has one MBean server. */
  private static String freeName() {
    for (int number = 1; ; number++) {
      String name = number == 1 ? "baton" : "baton-" + number;
      try {
        ObjectName taken = new ObjectName("org.apache.camel:context=" + name + ",*");
        if (ManagementFactory.getPlatformMBeanServer().queryNames(taken, null).isEmpty()) {
          return name;
        }
      } catch (MalformedObjectNameException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  @Override
  public CamelContext context() {
    return camel;
  }

  @Override
  public void close() {
    camel.shutdown();
    parts.close();
  }

  /** By type, Camel would find what the application has meant for a Camel context of its own. */
  private record Beans(ApplicationContext own, ApplicationContext application)
      implements BeanRepository {
    @Override
    public @Nullable Object lookupByName(String name) {
      return lookupByNameAndType(name, Object.class);
    }

    @Override
    public <T> @Nullable T lookupByNameAndType(String name, Class<T> type) {
      if (own.containsBean(name)) {
        return own.isTypeMatch(name, type) ? own.getBean(name, type) : null;
      }
      boolean visible =
          application.containsBean(name)
              && application.isTypeMatch(name, type)
              && !application.isTypeMatch(name, CamelContextAware.class);
      return visible ? application.getBean(name, type) : null;
    }

    @Override
    public <T> Map<String, T> findByTypeWithName(Class<T> type) {
      return own.getBeansOfType(type);
    }

    @Override
    public <T> Set<T> findByType(Class<T> type) {
      return new LinkedHashSet<>(findByTypeWithName(type).values());
    }
  }

  private record Properties(Environment environment) implements PropertiesSource {
    @Override
    public String getName() {
      return "application";
    }

    @Override
    public @Nullable String getProperty(String name) {
      return environment.getProperty(name);
    }
  }
}
