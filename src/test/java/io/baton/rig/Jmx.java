package io.baton.rig;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.baton.demo.Resource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A node's MBeans, reached by attaching to its process as JConsole does. */
public final class Jmx implements Resource {
  private final JMXConnector connector;

  Jmx(long pid) {
    try {
      VirtualMachine machine = VirtualMachine.attach(Long.toString(pid));
      try {
        connector =
            JMXConnectorFactory.connect(new JMXServiceURL(machine.startLocalManagementAgent()));
      } finally {
        machine.detach();
      }
    } catch (IOException | AttachNotSupportedException e) {
      throw new IllegalStateException("Cannot attach to process " + pid, e);
    }
  }

  /** A counter of the Camel route with this id, such as {@code ExchangesCompleted}. */
  public long route(String id, String attribute) {
    return ((Number) attribute(camel("routes", id), attribute)).longValue();
  }

  /** A counter of the EIP with this id, such as {@code DuplicateMessageCount}. */
  public long processor(String id, String attribute) {
    return ((Number) attribute(camel("processors", id), attribute)).longValue();
  }

  /** Calls an operation of the Camel route with this id, such as {@code stop}. */
  public void operateRoute(String id, String operation) {
    try {
      server().invoke(only(camel("routes", id)), operation, null, null);
    } catch (IOException | JMException e) {
      throw new IllegalStateException("Cannot " + operation + " the route " + id, e);
    }
  }

  /** An attribute of the one MBean whose name matches {@code pattern}. */
  public Object attribute(String pattern, String attribute) {
    try {
      return server().getAttribute(only(pattern), attribute);
    } catch (IOException | JMException e) {
      throw new IllegalStateException("Cannot read " + attribute + " of " + pattern, e);
    }
  }

  public ObjectName only(String pattern) throws IOException, JMException {
    Set<ObjectName> names = server().queryNames(new ObjectName(pattern), null);
    if (names.size() != 1) {
      throw new AssertionError("Expected one MBean like " + pattern + ", but found " + names);
    }
    return names.iterator().next();
  }

  public MBeanServerConnection server() throws IOException {
    return connector.getMBeanServerConnection();
  }

  private static String camel(String type, String id) {
    return "org.apache.camel:type=" + type + ",name=" + ObjectName.quote(id) + ",*";
  }

  @Override
  public void close() {
    try {
      connector.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
