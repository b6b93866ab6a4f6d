package io.baton.fault;

import io.baton.demo.Environment;
import io.baton.rig.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The time of day as some processes see it, through libfaketime. Their timers run on as ever. */
final class WallClock {
  private static final Optional<String> LIBRARY = Environment.variable("RIG_FAKETIME");

  private final Path file;

  WallClock(Rig rig) {
    // PostgreSQL may run as another user.
    Path folder = rig.scope().folder("clock");
    folder.toFile().setExecutable(true, false);
    file = folder.resolve("offset");
    set(Duration.ZERO);
  }

  static boolean isAvailable() {
    return LIBRARY.isPresent();
  }

  /** The variables with which a process follows this clock, within a second. */
  Map<String, String> environment() {
    return LIBRARY
        .map(
            library ->
                Map.of(
                    "LD_PRELOAD", library,
                    "FAKETIME_TIMESTAMP_FILE", file.toString(),
                    "FAKETIME_CACHE_DURATION", "1",
                    "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                    "FAKETIME_FORCE_MONOTONIC_FIX", "0", // It makes the JVM's timed waits spin.
                    "NO_FAKE_STAT", "1"))
        .orElse(Map.of());
  }

  void set(Duration offset) {
    try {
      Path next = file.resolveSibling("next");
      Files.writeString(next, "%+d%n".formatted(offset.toSeconds()));
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
