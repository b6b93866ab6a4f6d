package io.baton.topic;

import io.baton.support.Causes;
import io.baton.support.Refusal;
import io.baton.support.Secrets;
import java.util.Objects;
import java.util.Optional;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.FailedToStartRouteException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/** Reports a start that the user's input stopped as one message, in place of a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class StartFailures implements FailureAnalyzer {
  @Override
  public @Nullable FailureAnalysis analyze(Throwable failure) {
    return Causes.find(failure, Refusal.class)
        .or(() -> brokenRoute(failure))
        .or(() -> Causes.find(failure, YAMLException.class).map(StartFailures::brokenSettings))
        .map(refusal -> new FailureAnalysis(refusal.problem(), refusal.cure(), failure))
        .orElse(null);
  }

  /**
   * The parser does not know the file's name, and its own text quotes a line that may be secret.
   */
  private static Refusal brokenSettings(YAMLException failure) {
    String problem =
        failure instanceof MarkedYAMLException marked
            ? " at line " + (marked.getProblemMark().getLine() + 1) + ": " + marked.getProblem()
            : ": " + reason(failure);
    return new Refusal(
        "A YAML file of settings, such as application.yaml, is broken" + problem,
        "Mend the file, and save it as UTF-8.");
  }

  private static Optional<Refusal> brokenRoute(Throwable failure) {
    return Causes.find(failure, FailedToCreateRouteException.class)
        .map(e -> brokenRoute(e.getRouteId(), e.getLocation(), e))
        .or(
            () ->
                Causes.find(failure, FailedToStartRouteException.class)
                    .map(e -> brokenRoute(e.getRouteId(), e.getLocation(), e)));
  }

  private static Refusal brokenRoute(String id, @Nullable String location, Throwable failure) {
    String place = location == null ? "" : " (" + location + ")";
    return new Refusal(
        "The route " + id + place + " cannot start: " + reason(failure),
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
