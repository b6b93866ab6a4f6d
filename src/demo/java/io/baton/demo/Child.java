package io.baton.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A process that logs to a file and does not outlive this JVM. */
public final class Child implements Resource {
  /** Generous, since several JVMs may be starting on two busy cores. */
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private static final Duration POLL = Duration.ofMillis(100);
  private static final int TAIL_LINES = 60;

  private final String name;
  private final Path log;
  private final Process process;
  private final CompletableFuture<Void> ended;

  /** Starts the process. Its output is added to {@code log}. */
  public Child(String name, ProcessBuilder command, Path log) {
    this.name = name;
    this.log = log;
    try {
      Files.createDirectories(log.toAbsolutePath().getParent());
      process =
          command.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile())).start();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot start " + name + ": " + e.getMessage(), e);
    }
    Watchdog watchdog = new Watchdog("kill", "-KILL", Long.toString(process.pid()));
    // At once, because the system may give the id to another process.
    ended = process.onExit().thenRun(watchdog::close);
  }

  /** Runs a short command, and throws with its output if it fails. */
  public static void run(ProcessBuilder command) {
    try {
      Process process = command.redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(String.join(" ", command.command()) + ":\n" + output);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Waits for {@code condition}, and throws with the end of the log if the process dies first. */
  public void await(String state, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (!process.isAlive()) {
        throw failure("exited with status " + process.exitValue() + " before it was " + state);
      }
      if (System.nanoTime() - deadline > 0) {
        throw failure("was not " + state + " after " + PATIENCE.toSeconds() + " s");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Waits for the process to end, and returns its exit status. */
  public int awaitExit() {
    try {
      if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        throw failure("still ran after " + PATIENCE.toSeconds() + " s");
      }
      return process.exitValue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for " + name, e);
    }
  }

  public void closeInput() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a signal named as {@code kill} names it, such as {@code STOP}. */
  public void signal(String signal) {
    if (!process.isAlive()) {
      throw failure("had already exited with status " + process.exitValue());
    }
    // The shell's own kill, since a small image has no such program.
    run(new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(pid())));
  }

  /** Sends SIGTERM, waits, and returns the exit status. */
  public int stop() {
    process.destroy();
    return awaitExit();
  }

  /** Sends SIGKILL to the process and all that it started, and waits for the process. */
  public void kill() {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
      ended.join();
    }
  }

  public String log() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String tail() {
    List<String> lines = log().lines().toList();
    List<String> last = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return "--- the end of " + log + "\n" + String.join("\n", last);
  }

  private IllegalStateException failure(String what) {
    return new IllegalStateException(name + " " + what + ".\n" + tail());
  }

  @Override
  public void close() {
    kill();
  }
}
