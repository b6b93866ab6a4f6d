package io.baton.operate;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.runtime.Node;
import io.baton.runtime.TopicRunner;
import java.util.HashMap;
import java.util.Map;
import javax.management.ObjectName;
import org.apache.camel.CamelContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jmx.export.annotation.AnnotationMBeanExporter;

/** Puts each topic's MBean beside Camel's own. */
@Configuration(proxyBeanMethods = false)
class TopicBeans {
  @Bean
  AnnotationMBeanExporter batonTopicBeans(
      Node node, Operations operations, ObjectMapper json, CamelContext camel) {
    Map<String, Object> beans = new HashMap<>();
    for (TopicRunner runner : node.topics()) {
      String topic = runner.topic().name();
      beans.put(
          "org.apache.camel:context="
              + camel.getName()
              + ",type=topics,name="
              + ObjectName.quote(topic),
          new TopicBean(topic, operations, json));
    }
    AnnotationMBeanExporter exporter = new AnnotationMBeanExporter();
    exporter.setAutodetect(false);
    exporter.setNamingStrategy((bean, key) -> new ObjectName(key));
    exporter.setBeans(beans);
    return exporter;
  }
}
