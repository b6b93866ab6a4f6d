package io.baton.route;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.baton.config.Topic;
import io.baton.support.Refusal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.ServiceStatus;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Route files to be exchanged for their new versions in a running Camel: all of them, or none. */
public final class RouteChange {
  private static final Logger LOG = LoggerFactory.getLogger(RouteChange.class);

  private final ModelCamelContext camel;
  private final RouteCatalog catalog;
  private final List<Topic> topics;
  private final List<RouteCatalog.Entry> leaving;
  private final List<RouteCatalog.Entry> coming;

  /** What an operator has stopped must not start because its file was saved. */
  private final Set<String> stopped = new HashSet<>();

  RouteChange(
      ModelCamelContext camel,
      RouteCatalog catalog,
      List<Topic> topics,
      List<RouteCatalog.Entry> leaving,
      List<RouteCatalog.Entry> coming) {
    this.camel = camel;
    this.catalog = catalog;
    this.topics = topics;
    this.leaving = leaving;
    this.coming = coming;
  }

  public String files() {
    return Stream.concat(leaving.stream(), coming.stream())
        .map(entry -> entry.file().name())
        .distinct()
        .collect(Collectors.joining(", "));
  }

  /**
   * No handler call may run meanwhile.
   *
   * @param verify refuses the new routes, once they are in place
   * @throws Refusal after the old routes are back
   */
  public void apply(Runnable verify) {
    catalog.requireFreeIds(routes(leaving), routes(coming));
    Set<String> knownDeadEnds = RouteGraph.ofEverything(camel, topics).deadEnds().keySet();
    for (RouteDefinition route : routes(leaving)) {
      ServiceStatus status = camel.getRouteController().getRouteStatus(route.getId());
      if (status != null && !status.isStarted()) {
        stopped.add(route.getId());
      }
    }
    try {
      remove(leaving);
      add(coming);
      verify.run();
      refuseDeadEnds(knownDeadEnds);
    } catch (RuntimeException e) {
      restore();
      throw e;
    }
    routes(coming).stream()
        .map(RouteDefinition::getId)
        .filter(stopped::contains)
        .forEach(id -> LOG.info("The route {} was stopped, and stays so", id));
  }

  private void refuseDeadEnds(Set<String> known) {
    RouteGraph.ofEverything(camel, topics)
        .deadEnds()
        .forEach(
            (address, place) -> {
              if (!known.contains(address)) {
                throw new Refusal(
                    "No route would consume %s, which is needed in %s.".formatted(address, place),
                    "Keep or add that route, or change the step.");
              }
            });
  }

  /** Rebuilds the old routes from their files' bytes, since a definition starts only once. */
  private void restore() {
    try {
      remove(coming);
      remove(leaving);
      add(leaving.stream().map(entry -> catalog.read(entry.file())).toList());
    } catch (RuntimeException e) {
      LOG.error("The old routes of {} do not start again. {}", files(), e.getMessage());
    }
  }

  private void remove(List<RouteCatalog.Entry> entries) {
    for (RouteCatalog.Entry entry : entries) {
      for (RouteDefinition route : entry.routes()) {
        entry.file().run(() -> remove(route));
      }
      catalog.loaded().remove(entry.file().name());
    }
  }

  private void remove(RouteDefinition route) throws Exception {
    // Camel's own removal would wait ten seconds for a call that hangs past its timeout.
    camel.getRouteController().stopRoute(route.getId(), 1, SECONDS);
    camel.removeRoute(route.getId());
    camel.removeRouteDefinition(route);
  }

  private void add(List<RouteCatalog.Entry> entries) {
    entries.forEach(entry -> catalog.loaded().put(entry.file().name(), entry));
    // Called routes start first, so that a timer, say, finds the routes that it calls.
    List<RouteDefinition> routes =
        Stream.of(true, false)
            .flatMap(first -> routes(entries).stream().filter(r -> isCalled(r) == first))
            .toList();
    for (RouteDefinition route : routes) {
      if (stopped.contains(route.getId())) {
        route.setAutoStartup("false");
      }
      try {
        camel.addRouteDefinition(route);
      } catch (Exception | LinkageError | StackOverflowError e) {
        throw RouteErrors.brokenRoute(route, e);
      }
    }
  }

  private static boolean isCalled(RouteDefinition route) {
    return String.valueOf(route.getEndpointUrl()).startsWith("direct:");
  }

  private static List<RouteDefinition> routes(List<RouteCatalog.Entry> entries) {
    return entries.stream().flatMap(entry -> entry.routes().stream()).toList();
  }
}
