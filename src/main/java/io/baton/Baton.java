package io.baton;

import io.baton.topic.Settings;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;

/** Starts one node. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(Settings.class)
public class Baton {
  public static void main(String[] args) {
    SpringApplication.run(Baton.class, args);
  }
}
