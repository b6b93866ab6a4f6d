package io.baton.runtime;

import io.baton.config.Settings;
import io.baton.config.Topic;
import io.baton.route.Routes;
import io.baton.route.endpoint.HandlerChecks;

/** What a start, the command {@code check} and a reload all ask of the handlers. */
public record RouteChecks(Settings settings, Routes routes, HandlerChecks handlers) {
  /** Refuses a handler that no message could reach, or that would break a promise. */
  public void requireHandlers() {
    for (Topic topic : settings.allTopics()) {
      routes.requireHandler(topic);
      handlers.check(topic);
      routes.requireFilterAndHooks(topic);
    }
  }
}
