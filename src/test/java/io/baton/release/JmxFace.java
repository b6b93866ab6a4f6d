package io.baton.release;

import static java.util.stream.Collectors.joining;

import io.baton.rig.Jmx;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.MBeanInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ObjectName;

/** What a node shows in JMX: a topic's MBeans, and the templates that its routes are made from. */
final class JmxFace {
  private static final Pattern TEMPLATE =
      Pattern.compile("(?s)<routeTemplate\\b[^>]*\\bid=\"([^\"]+)\"(.*?)</routeTemplate>");
  private static final Pattern PARAMETER = Pattern.compile("<templateParameter[^>]*name=\"(\\w+)");
  private static final Pattern BEAN =
      Pattern.compile("(?:ref=\"|<ref>|idempotentRepository=\")(baton\\w+)");

  private JmxFace() {}

  static Set<String> mbeans(Showcase showcase, Jmx jmx) throws IOException, JMException {
    Set<String> entries = new TreeSet<>();
    for (ObjectName name : jmx.server().queryNames(new ObjectName("org.apache.camel:*"), null)) {
      String type = String.valueOf(name.getKeyProperty("type"));
      if (!Set.of("topics", "routes", "processors").contains(type)
          || !name.toString().contains(showcase.claim().name())) {
        continue;
      }
      String entry = showcase.general(name.getCanonicalName());
      entries.add(entry);
      if (type.equals("topics")) {
        MBeanInfo info = jmx.server().getMBeanInfo(name);
        for (var attribute : info.getAttributes()) {
          entries.add(entry + " attribute " + attribute.getName() + ": " + attribute.getType());
        }
        for (var operation : info.getOperations()) {
          entries.add(
              entry + " operation " + operation.getName() + types(operation.getSignature()));
        }
      }
    }
    return entries;
  }

  private static String types(MBeanParameterInfo[] signature) {
    return Arrays.stream(signature)
        .map(MBeanParameterInfo::getType)
        .collect(joining(", ", "(", ")"));
  }

  /** Each template's id, with its parameters and the beans that it names. */
  static Set<String> templates(Jmx jmx) throws IOException, JMException {
    ObjectName camel = jmx.only("org.apache.camel:type=context,*");
    String xml = (String) jmx.server().invoke(camel, "dumpRouteTemplatesAsXml", null, null);
    Set<String> entries = new TreeSet<>();
    Matcher template = TEMPLATE.matcher(xml);
    while (template.find()) {
      String id = template.group(1);
      String body = template.group(2);
      entries.add(id);
      PARAMETER.matcher(body).results().forEach(r -> entries.add(id + " parameter " + r.group(1)));
      BEAN.matcher(body).results().forEach(r -> entries.add(id + " bean " + r.group(1)));
    }
    return entries;
  }
}
