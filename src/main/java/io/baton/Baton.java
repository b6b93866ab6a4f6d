package io.baton;

import io.baton.app.CommandLine;
import io.baton.config.Settings;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;

/** Starts one node, or checks what it would start with. */
// Full class names for Baton's own beans leave the short ones to the user's.
@SpringBootApplication(
    proxyBeanMethods = false,
    nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class)
@EnableConfigurationProperties(Settings.class)
public class Baton {
  public static void main(String[] args) {
    new CommandLine(Baton.class).run(args);
  }
}
