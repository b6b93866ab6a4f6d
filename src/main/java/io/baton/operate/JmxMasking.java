package io.baton.operate;

import static java.util.Objects.requireNonNullElse;

import io.baton.support.Secrets;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.MBeanException;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.modelmbean.ModelMBean;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.ManagementAgent;
import org.jspecify.annotations.Nullable;

/**
 * Stands between Camel and the MBean server. Camel shows URIs in names and attributes, and masks
 * only the options that it knows to be secret. It would also let an operator switch off a step, and
 * a message that skips the handler counts as handled.
 */
public final class JmxMasking {
  private JmxMasking() {}

  /** Call it before Camel starts. The routes that come later pass through the same server. */
  public static void install(CamelContext camel) {
    ManagementAgent agent = camel.getManagementStrategy().getManagementAgent();
    if (agent != null) {
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      agent.setMBeanServer(
          proxy(
              MBeanServer.class,
              (self, method, arguments) -> {
                for (int i = 0; arguments != null && i < arguments.length; i++) {
                  arguments[i] =
                      arguments[i] instanceof ObjectName name ? mask(name) : arguments[i];
                }
                if (method.getName().equals("registerMBean")
                    && arguments[0] instanceof ModelMBean bean) {
                  arguments[0] = guard(bean, (ObjectName) arguments[1]);
                }
                return call(server, method, arguments);
              }));
    }
  }

  private static ModelMBean guard(ModelMBean bean, ObjectName name) {
    boolean batons = requireNonNullElse(name.getKeyProperty("name"), "").startsWith("\"baton.");
    return proxy(
        ModelMBean.class,
        (self, method, arguments) -> {
          if (batons && method.getName().equals("invoke") && arguments[0].equals("disable")) {
            throw new MBeanException(
                new IllegalStateException(
                    "Messages would pass this step by. Pause the topic, or stop the route."));
          }
          Object result = call(bean, method, arguments);
          if (method.getName().equals("invoke") && arguments[0].toString().startsWith("dump")) {
            return result; // A mask would break its XML or YAML.
          }
          if (result instanceof AttributeList list) {
            return new AttributeList(
                list.asList().stream()
                    .map(each -> new Attribute(each.getName(), mask(each.getValue())))
                    .toList());
          }
          return mask(result);
        });
  }

  private static @Nullable Object mask(@Nullable Object value) {
    if (value instanceof TabularData table) {
      TabularData masked = new TabularDataSupport(table.getTabularType());
      for (Object each : table.values()) {
        CompositeData row = mask((CompositeData) each);
        masked.remove(masked.calculateIndex(row));
        masked.put(row);
      }
      return masked;
    }
    return value instanceof String text ? Secrets.mask(text) : value;
  }

  private static CompositeData mask(CompositeData row) {
    String[] names = row.getCompositeType().keySet().toArray(String[]::new);
    try {
      return new CompositeDataSupport(
          row.getCompositeType(),
          names,
          Stream.of(row.getAll(names)).map(JmxMasking::mask).toArray());
    } catch (OpenDataException e) {
      throw new IllegalStateException(e);
    }
  }

  private static ObjectName mask(ObjectName name) throws MalformedObjectNameException {
    String quoted = name.getKeyProperty("name");
    if (name.isPattern() || quoted == null || !quoted.startsWith("\"")) {
      return name;
    }
    return new ObjectName(
        name.toString()
            .replace(quoted, ObjectName.quote(Secrets.mask(ObjectName.unquote(quoted)))));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(JmxMasking.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static @Nullable Object call(Object target, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
