package io.baton;

import io.baton.app.CommandLine;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationExcludeFilter;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.TypeExcludeFilter;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.FilterType;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;

/** Starts one node, or checks what it would start with. */
// Full class names for Baton's own beans leave the short ones to the user's.
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@ComponentScan(
    nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class,
    excludeFilters = {
      @ComponentScan.Filter(
          type = FilterType.CUSTOM,
          classes = {TypeExcludeFilter.class, AutoConfigurationExcludeFilter.class}),
      @ComponentScan.Filter(
          type = FilterType.REGEX,
          pattern = "io\\.baton\\.operate\\.MountedApi.*")
    })
public class Baton {
  public static void main(String[] args) {
    new CommandLine(Baton.class).run(args);
  }
}
