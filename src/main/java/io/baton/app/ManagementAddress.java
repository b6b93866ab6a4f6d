package io.baton.app;

import io.baton.config.Settings;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementServerProperties;
import org.springframework.boot.autoconfigure.web.ServerProperties;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Chooses where a separate management server listens. It is a bean of the main context, so that an
 * unsafe address is refused before any port opens, and by {@code check} too.
 */
@Component
final class ManagementAddress {
  private final @Nullable InetAddress address;

  ManagementAddress(
      Settings settings,
      ServerProperties server,
      ManagementServerProperties management,
      Environment environment) {
    InetAddress own = management.getAddress();
    if (own != null && ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
      ApiGuard.requireLoopbackOrToken(
          "management.server.address",
          own,
          settings,
          "read the node's metrics and whatever else the actuator exposes");
    }
    address = own == null ? server.getAddress() : own;
  }

  /** Returns null for all interfaces. */
  @Nullable InetAddress get() {
    return address;
  }
}
