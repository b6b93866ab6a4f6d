package io.baton.node;

import io.baton.handler.HandlerChecks;
import io.baton.lane.Pause;
import io.baton.support.Refusal;
import io.baton.support.Threads;
import io.baton.topic.RouteChange;
import io.baton.topic.RouteFiles;
import io.baton.topic.RouteWatch;
import io.baton.topic.Routes;
import io.baton.topic.Settings;
import java.time.Duration;
import java.util.Optional;
import org.apache.camel.CamelContext;
import org.apache.camel.model.ModelCamelContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** With {@code baton.reload}, puts saved route files into effect between two handler calls. */
@Component
class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);
  private static final long POLL_MILLIS = 500;

  private final Settings settings;
  private final Routes routes;
  private final HandlerChecks checks;
  private final RouteWatch watch;
  private volatile @Nullable Thread thread;
  private volatile boolean stopped;

  Reloader(
      Settings settings,
      CamelContext camel,
      RouteFiles files,
      Routes routes,
      HandlerChecks checks) {
    this.settings = settings;
    this.routes = routes;
    this.checks = checks;
    watch = new RouteWatch(files, (ModelCamelContext) camel, settings.allTopics());
  }

  @EventListener(ApplicationReadyEvent.class)
  void start() {
    if (settings.reload()) {
      LOG.info("Watching {} for saved routes", settings.routes().toAbsolutePath().normalize());
      thread = Threads.start("baton.reload", this::run);
    }
  }

  private void run() throws InterruptedException {
    while (!stopped) {
      poll();
      Thread.sleep(POLL_MILLIS);
    }
  }

  /**
   * Looks at the folder once. Only a holder of {@link #routes} may read or change Camel's model.
   */
  void poll() throws InterruptedException {
    String files = "the route files";
    try {
      Optional<RouteChange> change;
      synchronized (routes) {
        change = watch.poll();
      }
      if (change.isPresent()) {
        files = change.get().files();
        apply(change.get());
        LOG.info("Reloaded {}", files);
      }
    } catch (Refusal e) {
      LOG.error("The old routes stay, in spite of the change to {}. {}", files, e.problem());
    } catch (RuntimeException e) {
      LOG.error("The old routes stay, in spite of the change to {}.", files, e);
    }
  }

  private void apply(RouteChange change) throws InterruptedException {
    Pause pause = Pause.begin();
    try (pause) {
      synchronized (routes) {
        change.apply(() -> Node.checkHandlers(settings, routes, checks));
      }
    }
  }

  /** Before the topics stop, which would otherwise wait for calls that a pause holds back. */
  @EventListener(ContextClosedEvent.class)
  @Order(Ordered.HIGHEST_PRECEDENCE)
  void stop() {
    stopped = true; // Camel may swallow the interrupt.
    Thread running = thread;
    if (running != null) {
      running.interrupt();
      Threads.join(running, Duration.ofSeconds(10));
    }
  }
}
