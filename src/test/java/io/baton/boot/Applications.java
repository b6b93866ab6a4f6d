package io.baton.boot;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.amqp.RabbitAutoConfiguration;
import org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Applications in the test's own JVM, which have Baton and connect to no server. */
final class Applications {
  private Applications() {}

  static ApplicationContextRunner offline(Class<?>... beans) {
    return enabled(beans).withPropertyValues("baton.enabled=false");
  }

  /** Such a context runs no ApplicationRunner, so its topics never start. */
  static ApplicationContextRunner enabled(Class<?>... beans) {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                JacksonAutoConfiguration.class,
                RabbitAutoConfiguration.class,
                BatonAutoConfiguration.class))
        .withUserConfiguration(beans);
  }
}
