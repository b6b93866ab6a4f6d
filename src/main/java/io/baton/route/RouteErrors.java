package io.baton.route;

import io.baton.support.Causes;
import io.baton.support.Refusal;
import io.baton.support.Secrets;
import java.util.Objects;
import org.apache.camel.model.RouteDefinition;

/** Puts Camel's errors about a route into words that a user can act on. */
public final class RouteErrors {
  private RouteErrors() {}

  static Refusal brokenRoute(RouteDefinition route, Throwable failure) {
    String reason = reason(failure);
    return new Refusal(
        "The route %s (%s) cannot start: %s"
            .formatted(route.getId(), RouteSteps.culprit(route, failure), reason),
        "Mend that route in the folder baton.routes."
            + (reason.contains("classpath")
                ? " To add a Camel component, run ./baton fetch NAME, and set loader.path."
                : ""));
  }

  /** The innermost cause's words, which Camel's wrappers only repeat at greater length. */
  public static String reason(Throwable failure) {
    Throwable root = Causes.root(failure);
    String text = Objects.requireNonNullElse(root.getMessage(), root.toString()).strip();
    // Camel lists the options that it does not know with their values.
    return Secrets.mask(text.replaceAll("(?<=[{ ])([\\w.-]+)=[^,}]*(?=.*}])", "$1"));
  }
}
