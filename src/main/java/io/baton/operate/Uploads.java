package io.baton.operate;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.springframework.http.HttpStatus.PAYLOAD_TOO_LARGE;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;

import io.baton.message.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.util.StreamUtils;
import org.springframework.web.server.ResponseStatusException;

/**
 * Reads the bodies of requests. A large one goes to a temporary file first, so that a slow upload
 * holds no memory that others wait for.
 */
final class Uploads {
  /** Bodies this small go straight to memory. */
  static final int SMALL_BYTES = 32 << 10;

  /** Larger bodies in memory at once, in bytes. */
  private final Semaphore memory = new Semaphore(Limits.BODY_BYTES, true);

  static void requireFits(long bytes) {
    if (bytes > Limits.BODY_BYTES) {
      throw new ResponseStatusException(
          PAYLOAD_TOO_LARGE, "A body can have " + Limits.BODY_BYTES + " bytes at most.");
    }
  }

  /** Does something with a body. */
  interface Use<T> {
    T on(byte[] body) throws IOException, InterruptedException;
  }

  /** The body counts as in memory until {@code use} returns. */
  <T> T read(InputStream in, Use<T> use) throws IOException, InterruptedException {
    byte[] start = in.readNBytes(SMALL_BYTES + 1);
    if (start.length <= SMALL_BYTES) {
      return use.on(start);
    }
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("baton-upload", null), READ, WRITE, DELETE_ON_CLOSE)) {
      OutputStream out = Channels.newOutputStream(file);
      out.write(start);
      StreamUtils.copyRange(in, out, 0, Limits.BODY_BYTES - start.length);
      requireFits(file.size());
      int size = (int) file.size();
      if (!memory.tryAcquire(size, 10, TimeUnit.SECONDS)) {
        throw new ResponseStatusException(
            SERVICE_UNAVAILABLE, "Too many large messages are on their way. Try again.");
      }
      try {
        return use.on(Channels.newInputStream(file.position(0)).readNBytes(size));
      } finally {
        memory.release(size);
      }
    }
  }
}
