package io.baton.boot;

import io.baton.boot.listener.ListenerTopics;
import io.baton.boot.listener.Listeners;
import io.baton.config.Settings;
import io.baton.config.SettingsBinding;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;

/**
 * Starts Baton in a Spring Boot application. The standalone node is one too, and differs by
 * bringing its own {@link EngineCamel}, with the other beans that {@link GuestConfiguration} would
 * supply.
 *
 * <p>It comes last, so that it sees every listener, and stands in the way of no other default.
 */
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@EnableConfigurationProperties(Settings.class)
@Import({
  SettingsBinding.class,
  ListenerTopics.class,
  Listeners.class,
  GuestConfiguration.class,
  EngineConfiguration.class
})
public class BatonAutoConfiguration {}
