package io.baton.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.springframework.util.FileSystemUtils;

/** Closes what was opened in it, last first, so that nodes go before the servers they use. */
public final class Scope implements Resource {
  private static final Scope JVM = new Scope();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(JVM::close, "clean-up"));
  }

  private final Deque<Resource> resources = new ArrayDeque<>();
  private boolean closed;

  /** The scope that closes when this JVM exits, also by Ctrl-C or SIGTERM. */
  public static Scope jvm() {
    return JVM;
  }

  /** Opens under the lock, so that a Ctrl-C cannot fall between opening and remembering. */
  public synchronized <T extends Resource> T open(Supplier<T> opener) {
    if (closed) {
      throw new IllegalStateException("The run is ending.");
    }
    T resource = opener.get();
    resources.push(resource);
    return resource;
  }

  public void onClose(Resource action) {
    open(() -> action);
  }

  /** A new temporary folder, deleted with the scope. */
  public synchronized Path folder(String purpose) {
    try {
      Path folder = Files.createTempDirectory("baton-" + purpose + "-");
      onClose(() -> FileSystemUtils.deleteRecursively(folder.toFile()));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public synchronized boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!resources.isEmpty()) {
      try {
        resources.pop().close();
      } catch (RuntimeException e) {
        System.err.println("Could not clean up: " + e);
      }
    }
  }
}
