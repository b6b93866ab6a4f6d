package io.baton.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a command if this JVM dies before {@link #close}. No shutdown hook runs after {@code kill
 * -9}, but the pipe to this shell still closes.
 */
final class Watchdog implements Resource {
  private static final String SCRIPT = "trap '' INT HUP TERM; read -r line; \"$@\"";

  private final Process shell;

  Watchdog(String... command) {
    List<String> line = new ArrayList<>(List.of("sh", "-c", SCRIPT, "watchdog"));
    line.addAll(List.of(command));
    try {
      shell =
          new ProcessBuilder(line)
              .redirectErrorStream(true)
              .redirectOutput(Redirect.DISCARD)
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    // Through the handle: Process.destroy would also close the pipe, which is the shell's cue.
    shell.toHandle().destroyForcibly();
  }
}
