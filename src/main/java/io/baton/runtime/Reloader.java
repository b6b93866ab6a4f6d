package io.baton.runtime;

import io.baton.call.CallGate;
import io.baton.config.Settings;
import io.baton.route.RouteChange;
import io.baton.route.RouteFiles;
import io.baton.route.RouteWatch;
import io.baton.route.Routes;
import io.baton.support.Contexts;
import io.baton.support.Loop;
import io.baton.support.Refusal;
import io.baton.support.Scheduler;
import java.time.Duration;
import java.util.Optional;
import org.apache.camel.CamelContext;
import org.apache.camel.model.ModelCamelContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;

/** With {@code baton.reload}, puts saved route files into effect between two handler calls. */
class Reloader implements ApplicationListener<ContextClosedEvent>, Ordered {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);
  private static final Duration POLL_EVERY = Duration.ofMillis(500);

  private final Settings settings;
  private final Routes routes;
  private final RouteChecks checks;
  private final CallGate gate;
  private final RouteWatch watch;
  private final Loop loop;
  private volatile boolean stopped;

  Reloader(
      CamelContext camel,
      RouteFiles files,
      RouteChecks checks,
      CallGate gate,
      Scheduler scheduler) {
    this.settings = checks.settings();
    this.routes = checks.routes();
    this.checks = checks;
    this.gate = gate;
    watch = new RouteWatch(files, (ModelCamelContext) camel, settings.allTopics());
    loop = scheduler.loop("baton.reload", this::poll);
  }

  @EventListener(ApplicationReadyEvent.class)
  void start() {
    if (settings.reload() && !stopped) {
      LOG.info("Watching {} for saved routes", settings.routes().toAbsolutePath().normalize());
      loop.start();
    }
  }

  /**
   * Looks at the folder once. Only a holder of {@link #routes} may read or change Camel's model.
   */
  Duration poll() throws InterruptedException {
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
    return POLL_EVERY;
  }

  private void apply(RouteChange change) throws InterruptedException {
    gate.runBetweenCalls(
        () -> {
          synchronized (routes) {
            change.apply(checks::requireHandlers);
          }
        });
  }

  /** Before the topics stop, which would otherwise wait for calls that a pause holds back. */
  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (Contexts.owns(event.getApplicationContext(), this)) {
      stopped = true;
      loop.stop(Duration.ofSeconds(10));
    }
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
