package io.baton.app;

import io.baton.operate.JmxMasking;
import io.baton.route.RouteFiles;
import org.apache.camel.CamelContext;
import org.apache.camel.spring.boot.CamelContextConfiguration;

/** Prepares the Camel context that Spring Boot makes for the node. */
public record CamelSetup(RouteFiles files) implements CamelContextConfiguration {
  @Override
  public void beforeApplicationStart(CamelContext camel) {
    JmxMasking.install(camel);
    files.loadInto(camel);
  }

  @Override
  public void afterApplicationStart(CamelContext camel) {
    // The topics add their routes when they start.
  }
}
