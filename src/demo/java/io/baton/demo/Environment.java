package io.baton.demo;

import java.util.Optional;
import java.util.UUID;

/** What the launcher, or the user, says about where the servers are. */
public final class Environment {
  private Environment() {}

  public static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
  }

  public static String require(String name) {
    return variable(name)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    name + " is not set. Use ./baton, or first run: eval \"$(./baton env)\""));
  }

  /** Lower-case letters and digits that no other run on a shared server will pick. */
  public static String uniqueSuffix() {
    return UUID.randomUUID().toString().substring(0, 8);
  }
}
