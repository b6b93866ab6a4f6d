package io.baton.topic;

import io.baton.support.Causes;
import io.baton.support.Refusal;
import io.baton.support.Secrets;
import java.util.Objects;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports a start that the user's input stopped as one message, in place of a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE + 1)
final class StartFailures implements FailureAnalyzer {
  @Override
  public @Nullable FailureAnalysis analyze(Throwable failure) {
    return Causes.find(failure, Refusal.class)
        .map(refusal -> new FailureAnalysis(refusal.problem(), refusal.cure(), failure))
        .orElse(null);
  }

  static Refusal brokenRoute(RouteDefinition route, Throwable failure) {
    return new Refusal(
        "The route %s (%s) cannot start: %s"
            .formatted(route.getId(), Steps.culprit(route, failure), reason(failure)),
        "Mend that route in the folder baton.routes.");
  }

  /** The innermost cause's words, which Camel's wrappers only repeat at greater length. */
  static String reason(Throwable failure) {
    Throwable root = Causes.root(failure);
    String text = Objects.requireNonNullElse(root.getMessage(), root.toString()).strip();
    // Camel lists the options that it does not know with their values.
    return Secrets.mask(text.replaceAll("(?<=[{ ])([\\w.-]+)=[^,}]*(?=.*}])", "$1"));
  }
}
