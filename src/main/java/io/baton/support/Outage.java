package io.baton.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether a server is away. Logs the start and the end, however many attempts fail between. */
public final class Outage {
  private static final Logger LOG = LoggerFactory.getLogger(Outage.class);

  private final String server;
  private final Map<Object, String> witnesses = new ConcurrentHashMap<>();
  private long since;

  public Outage(String server) {
    this.server = server;
  }

  /** The outage lasts until every witness that failed has {@link #recovered}. */
  public synchronized void failed(Object witness, Throwable error) {
    String cause = Text.cause(error);
    if (witnesses.isEmpty()) {
      since = System.nanoTime();
      LOG.warn("The {} is unavailable; waiting for it: {}", server, cause);
    }
    LOG.debug("An attempt to use the {} failed", server, error);
    witnesses.put(witness, cause);
  }

  public void recovered(Object witness) {
    if (witnesses.containsKey(witness)) {
      synchronized (this) {
        if (witnesses.remove(witness) != null && witnesses.isEmpty()) {
          long seconds = NANOSECONDS.toSeconds(System.nanoTime() - since);
          LOG.info("The {} is available again after {} s", server, seconds);
        }
      }
    }
  }

  /** Tries the server once. Returns null after a failure that waiting may mend. */
  public <T> @Nullable T attempt(Object witness, Callable<T> step) throws InterruptedException {
    try {
      T result = step.call();
      recovered(witness);
      return result;
    } catch (Refusal | InterruptedException e) {
      throw e;
    } catch (Exception e) {
      failed(witness, e);
      return null;
    }
  }

  public Optional<String> cause() {
    return witnesses.values().stream().findAny();
  }
}
