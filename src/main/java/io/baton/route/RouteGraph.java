package io.baton.route;

import io.baton.config.Topic;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.jspecify.annotations.Nullable;

/** The user's routes that a message can reach by fixed {@code direct:} and {@code seda:} URIs. */
final class RouteGraph {

  private final ModelCamelContext camel;
  private final Set<RouteDefinition> reached = new HashSet<>();
  private final Map<String, String> deadEnds = new LinkedHashMap<>();

  private RouteGraph(ModelCamelContext camel) {
    this.camel = camel;
  }

  /** The routes that the topics' handlers and Baton's templates reach. */
  static RouteGraph ofEverything(ModelCamelContext camel, List<Topic> topics) {
    RouteGraph graph = outsideCalls(camel, topics);
    for (Topic topic : topics) {
      graph.follow(topic.handler(), topic, topic.setting("handler"));
      var delivery = camel.getRouteTemplateDefinition(Routes.DELIVERY);
      if (delivery != null) {
        graph.walk(delivery.getRoute(), topic);
      }
    }
    return graph;
  }

  /**
   * The routes reached from the hooks and templates that run whether or not a handler call does.
   */
  static RouteGraph outsideCalls(ModelCamelContext camel, List<Topic> topics) {
    RouteGraph graph = new RouteGraph(camel);
    topics.forEach(
        topic -> topic.hooks().forEach((setting, uri) -> graph.follow(uri, topic, setting)));
    for (var template : camel.getRouteTemplateDefinitions()) {
      if (template.getId().startsWith(Routes.PREFIX) && !template.getId().equals(Routes.DELIVERY)) {
        topics.forEach(topic -> graph.walk(template.getRoute(), topic));
      }
    }
    return graph;
  }

  boolean reaches(RouteDefinition route) {
    return reached.contains(route);
  }

  /** The addresses that no route consumes, each with a place that sends to it. */
  Map<String, String> deadEnds() {
    return deadEnds;
  }

  private void walk(RouteDefinition route, Topic topic) {
    for (ProcessorDefinition<?> step : RouteSteps.within(route.getOutputs())) {
      follow(RouteSteps.target(step), topic, RouteSteps.place(route, step));
    }
    if (route.isErrorHandlerFactorySet()
        && route.getErrorHandlerFactory() instanceof DeadLetterChannelDefinition channel) {
      follow(channel.getDeadLetterUri(), topic, RouteSteps.place(route));
    }
  }

  private void follow(@Nullable String uri, Topic topic, String place) {
    String address = uri == null ? "" : address(uri.replace("{{topic}}", topic.name()));
    // A topic's own routes are missing until it has met its servers.
    if (!address.matches("(direct|seda):(?!baton\\.)[^{]+")) {
      return;
    }
    List<RouteDefinition> consumers =
        camel.getRouteDefinitions().stream().filter(r -> input(r).equals(address)).toList();
    if (consumers.isEmpty()) {
      deadEnds.putIfAbsent(address, place);
    }
    consumers.stream().filter(reached::add).forEach(route -> walk(route, topic));
  }

  /** The running route knows the values of its template's parameters. */
  private String input(RouteDefinition definition) {
    var route = camel.getRoute(definition.getId());
    return route == null ? "" : address(route.getEndpoint().getEndpointBaseUri());
  }

  private String address(String uri) {
    String resolved;
    try {
      resolved = camel.resolvePropertyPlaceholders(uri);
    } catch (IllegalArgumentException parameterOfATemplate) {
      resolved = uri;
    }
    return RouteSteps.address(String.valueOf(resolved));
  }
}
