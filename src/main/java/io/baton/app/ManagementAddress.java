package io.baton.app;

import io.baton.config.Settings;
import io.baton.support.Refusal;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementServerProperties;
import org.springframework.boot.autoconfigure.web.ServerProperties;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Checks the servers' addresses, and chooses where a separate management server listens. It is a
 * bean of the main context, so that an unsafe address is refused before any port opens, and by
 * {@code check} too.
 */
@Component
final class ManagementAddress {
  private final @Nullable InetAddress address;

  ManagementAddress(
      Settings settings,
      ServerProperties server,
      ManagementServerProperties management,
      Environment environment) {
    requireLoopbackOrToken("server.address", server.getAddress(), settings, "skip messages");
    InetAddress own = management.getAddress();
    if (own != null && ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
      requireLoopbackOrToken(
          "management.server.address",
          own,
          settings,
          "read the node's metrics and whatever else the actuator exposes");
    }
    address = own == null ? server.getAddress() : own;
  }

  /**
   * Refuses an address that other machines can reach, unless there is a token. Null stands for all
   * interfaces.
   */
  private static void requireLoopbackOrToken(
      String setting, @Nullable InetAddress address, Settings settings, String harm) {
    if (!settings.api().hasToken() && (address == null || !address.isLoopbackAddress())) {
      throw new Refusal(
          setting + " is not a loopback address, and baton.api.token is not set.",
          "Set baton.api.token to a long random text, or anyone who reaches the port can "
              + harm
              + ".");
    }
  }

  /** Returns null for all interfaces. */
  @Nullable InetAddress get() {
    return address;
  }
}
