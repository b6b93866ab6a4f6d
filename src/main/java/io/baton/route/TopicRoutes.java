package io.baton.route;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.baton.config.Topic;
import io.baton.support.Refusal;
import io.baton.support.RouteClient;
import io.baton.support.Text;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** One topic's instances of the templates. A route is named by its part, such as "delivery". */
public record TopicRoutes(
    Topic topic, String nodeId, Routes routes, RouteFiles files, CamelContext camel) {
  /** Makes the route from its template and starts it. Closing the result stops it. */
  public AutoCloseable start(String part) {
    String id = topic.id(part);
    routes.instantiate(topic, Routes.PREFIX + part, Map.of("node", nodeId));
    try {
      camel.getRouteController().startRoute(id);
    } catch (Exception e) {
      throw new Refusal(
          "The route " + id + " does not start: " + Text.cause(e),
          "Check the template " + Routes.PREFIX + part + " in baton.routes.",
          e);
    }
    return () -> camel.getRouteController().stopRoute(id, 2, SECONDS);
  }

  public boolean hasUsersSteps(String part) {
    return files.isEdited(Routes.PREFIX + part);
  }

  public RouteClient client(String part) {
    return new RouteClient(camel, "direct:" + topic.id(part) + "?block=false");
  }

  /** Null if the setting is. */
  public @Nullable Hook hook(@Nullable String uri) {
    return uri == null ? null : new Hook(camel, topic, uri);
  }

  /** Null if the topic has none. */
  public @Nullable MessageFilter filter() {
    return MessageFilter.of(camel, topic);
  }

  public RouteClient handler() {
    return new RouteClient(camel, topic.handler());
  }
}
