package io.baton.operate;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.route.EngineCamel;
import io.baton.runtime.Node;
import io.baton.runtime.TopicRunner;
import java.util.HashMap;
import java.util.Map;
import javax.management.ObjectName;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.jmx.export.annotation.AnnotationMBeanExporter;

/**
 * Puts each topic's MBean beside Camel's own. The exporter is no bean, since Spring Boot would then
 * leave out the application's.
 */
final class TopicBeans implements SmartInitializingSingleton, DisposableBean {
  private final AnnotationMBeanExporter exporter = new AnnotationMBeanExporter();

  TopicBeans(Node node, Services services, EngineCamel camel) {
    ObjectMapper json = OperateConfiguration.json();
    Map<String, Object> beans = new HashMap<>();
    for (TopicRunner runner : node.topics()) {
      String topic = runner.topic().name();
      beans.put(
          "org.apache.camel:context="
              + camel.context().getName()
              + ",type=topics,name="
              + ObjectName.quote(topic),
          new TopicBean(topic, services, json));
    }
    exporter.setAutodetect(false);
    exporter.setNamingStrategy((bean, key) -> new ObjectName(key));
    exporter.setBeans(beans);
  }

  @Override
  public void afterSingletonsInstantiated() {
    exporter.afterPropertiesSet();
    exporter.afterSingletonsInstantiated();
  }

  @Override
  public void destroy() {
    exporter.destroy();
  }
}
